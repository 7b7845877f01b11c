mod reading;
mod running;

use std::collections::BTreeMap;

use reins_protocol::*;

use super::{File, Workflow, new_run};

fn begin(text: &str, inputs: &[(&str, &str)]) -> Result<(Workflow, WorkflowRun)> {
    let file = File::shipped("test", text);
    let workflow = file.parse();
    assert_eq!(workflow.mistakes, []);
    let inputs: BTreeMap<_, _> = inputs.iter().map(|(name, value)| (name.to_string(), value.to_string())).collect();
    let request =
        WorkflowStart { workflow: String::new(), cwd: "/p".into(), inputs, access: Access::Edits, unattended: false };
    new_run("run".into(), &file, &workflow, &request).map(|run| (workflow, run))
}
