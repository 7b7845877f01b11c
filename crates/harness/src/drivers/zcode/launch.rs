//! Starts ZCode's agent, a script at `<resources>/glm/zcode.cjs`, as its desktop app would.

use std::path::Path;

use reins_process::Launch;

/// The app's own executable from its resources, on Linux, Windows and macOS. It can act as a Node that is new enough.
const RUNTIMES: [&str; 3] = ["../zcode", "../ZCode.exe", "../Frameworks/ZCode Helper.app/Contents/MacOS/ZCode Helper"];

pub fn prepare(launch: &mut Launch) {
    let script = dunce::canonicalize(&launch.program).unwrap_or_else(|_| launch.program.clone());
    let resources = script.ancestors().nth(2).filter(|_| script.ends_with("glm/zcode.cjs"));
    let data = launch.env.get("ZCODE_DATA_BASE_DIR").map(Into::into).or_else(|| launch.env.home());

    // It finds no provider unless it is told of both files. Reins opens neither.
    let files = [
        (
            "ZCODE_BUILTIN_PROVIDER_CONFIG_FILE",
            resources.map(|folder| folder.join("config/provider/zcode-builtin.json")),
        ),
        ("ZCODE_PERSONAL_PROVIDER_CONFIG_FILE", data.map(|folder| folder.join(".zcode/v2/provider_config.json"))),
    ];
    for (name, file) in files {
        if let (None, Some(file)) = (launch.env.get(name), file) {
            launch.env = launch.env.clone().with(name, file);
        }
    }

    let runtime_of = |resources: &Path| {
        RUNTIMES.iter().find_map(|path| dunce::canonicalize(resources.join(path)).ok().filter(|path| path.is_file()))
    };
    if let Some(runtime) = resources.and_then(runtime_of) {
        launch.args.insert(0, script.into());
        launch.program = runtime;
        launch.env = launch.env.clone().with("ELECTRON_RUN_AS_NODE", "1");
    }
}
