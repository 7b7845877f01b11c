fn main() {
    // A release build embeds the interface.
    if std::env::var("PROFILE").is_ok_and(|profile| profile == "release") {
        println!("cargo::rerun-if-changed=../../ui/dist");
    }
    println!("cargo::rerun-if-changed=build.rs");
}
