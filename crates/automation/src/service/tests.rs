use super::*;

fn service(manager: Manager, program: &str, home: &str, path: &str) -> Service {
    let variables = vec![("REINS_HOME".into(), home.into()), ("PATH".into(), path.into())];
    let user = if manager == Manager::Launchd { "501" } else { r"R&D\李" };
    Service {
        manager,
        name: "reins".into(),
        folder: "units".into(),
        program: program.into(),
        variables,
        user: user.into(),
    }
}

fn on_unix(manager: Manager, program: &str) -> Service {
    service(manager, program, r#"/home/me/我的 100% "R&D" <$x>\"#, "/opt/my tools:/usr/bin")
}

/// The file, and the commands that install and uninstall it.
fn whole(service: &Service) -> String {
    let line = |step: Step| format!("{}{}\n", step.command.join(" "), if step.may_fail { " (may fail)" } else { "" });
    let steps: String = service.loading().into_iter().chain(service.unloading()).map(line).collect();
    format!("{}\n{}", service.text().unwrap(), steps.replace('\\', "/"))
}

#[test]
fn a_systemd_unit() {
    insta::assert_snapshot!(whole(&on_unix(Manager::Systemd, "/opt/应用 50% R&D/reins")));
}

#[test]
fn a_path_that_systemd_would_refuse_goes_through_the_shell_as_an_argument() {
    let unit = on_unix(Manager::Systemd, "/home/o'x/$a/reins").text().unwrap();
    assert!(unit.contains(r#"ExecStart=/bin/sh -c 'exec "$$0" service run' "/home/o'x/$$a/reins""#), "{unit}");
}

#[test]
fn a_launchd_agent() {
    insta::assert_snapshot!(whole(&on_unix(Manager::Launchd, "/Applications/应用 50% R&D/reins")));
}

#[test]
fn a_scheduled_task() {
    let task = service(Manager::TaskScheduler, r"C:\应用 50% R&D\reins.exe", r"D:\%我的% home\", r#""C:\a b\";C:\c"#);
    insta::assert_snapshot!(whole(&task));
    assert_eq!(task.bytes().unwrap()[..4], [0xFF, 0xFE, b'<', 0]);
    assert_eq!(task_variable(r"REINS_HOME=D:\|我的| a=b"), Some(("REINS_HOME", r"D:\%我的% a=b".into())));
}

#[test]
fn what_cannot_be_quoted_is_refused() {
    for manager in [Manager::Systemd, Manager::Launchd, Manager::TaskScheduler] {
        let error = service(manager, "/bin/reins", "/home\nExecStart=x", "/bin").text().unwrap_err();
        assert!(error.message.starts_with("REINS_HOME holds a control character"));
    }
    assert!(service(Manager::TaskScheduler, r"C:\%x%\reins.exe", "D:", "C:").text().is_err());
}
