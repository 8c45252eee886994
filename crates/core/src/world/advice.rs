//! The commands that messages suggest. Each works as it stands, whatever the reader's default
//! namespace. A message puts its command last, after a colon, so that it can be copied.

use super::Settings;
use super::views::{Meta, Node, Operation, Policy};
use reseat_api::{HookPoint, HookStatus, keys};

/// `command`, then the object's name and namespace.
pub fn on(command: &str, meta: &Meta) -> String {
    match &*meta.namespace {
        "" => format!("{command} {}", meta.name),
        namespace => format!("{command} {} -n {namespace}", meta.name),
    }
}

/// For objects that may come back under their names at once. If kubectl waits, it can mistake the successor
/// for the object that it deleted, and never return.
pub fn delete(objects: &str, namespace: &str) -> String {
    format!("kubectl delete {objects} -n {namespace} --wait=false")
}

pub fn delete_pod(pod: &Meta) -> String {
    delete(&format!("pod {}", pod.name), &pod.namespace)
}

pub fn delete_operation(operation: &Meta) -> String {
    delete(
        &format!("podoperation {}", operation.name),
        &operation.namespace,
    )
}

/// `what` is a flag of `reseat approve`, with its value.
pub fn approve(operation: &Operation, what: &str) -> String {
    let (pod, namespace) = (operation.spec.subject(), &operation.meta.namespace);
    format!("reseat approve {pod} {what} -n {namespace}")
}

/// What a person can say of an action whose outcome is unknown, each with its purpose. A later
/// operation may have the same pod, so these name the operation.
pub fn for_unknown_outcome(
    operation: &Operation,
    hook: &HookStatus,
) -> Vec<(&'static str, String)> {
    let Meta {
        name, namespace, ..
    } = &operation.meta;
    let command = |flag| {
        format!(
            "reseat approve podop/{name} --{flag} {} -n {namespace}",
            hook.name
        )
    };
    let mut ways = vec![("If it is done", command("hook"))];
    if operation.is_open() || hook.at == HookPoint::OnCancel {
        ways.push(("If it has stopped and must run again", command("rerun")));
    }
    ways
}

/// None once it is too late.
pub fn cancel(operation: &Operation) -> Option<String> {
    let (pod, namespace) = (operation.spec.subject(), &operation.meta.namespace);
    operation
        .can_be_cancelled()
        .then(|| format!("reseat cancel {pod} -n {namespace}"))
}

pub fn skip_unreadable(operation: &Operation) -> String {
    let subject = match (&operation.spec.claims[..], &operation.status.claims[..]) {
        ([claim], _) => format!("pvc/{claim}"),
        // A Deployment's next pod has another name.
        (_, [pin]) if !operation.status.siblings.is_empty() => format!("pvc/{}", pin.name),
        _ => operation.spec.subject(),
    };
    format!(
        "reseat move {subject} --skip-unreadable -n {}",
        operation.meta.namespace
    )
}

pub fn undo(operation: &Operation) -> String {
    let status = &operation.status;
    // A Deployment's next pod has another name.
    let subject = match status.claims.first() {
        Some(pin) if !status.siblings.is_empty() => format!("pvc/{}", pin.name),
        _ => operation.spec.subject(),
    };
    format!("reseat undo {subject} -n {}", operation.meta.namespace)
}

/// The end of a message about a failed hand-over.
pub fn after_failed_hand_over(operation: &Operation) -> String {
    let meta = &operation.meta;
    let remove = match meta.deleting {
        true => format!(
            r#"kubectl patch podoperation {} -n {} --type=merge -p '{{"metadata":{{"finalizers":null}}}}'"#,
            meta.name, meta.namespace
        ),
        false => delete_operation(meta),
    };
    format!(
        "its volumes stay kept. To put the old one back, run `{}`. To continue without them: {remove}",
        undo(operation),
    )
}

pub fn mark_out_of_service(node: &Node) -> String {
    format!(
        "kubectl taint node {} {}=nodeshutdown:NoExecute",
        node.meta.name,
        keys::OUT_OF_SERVICE
    )
}

pub fn resume(policy: &Policy) -> String {
    on("reseat resume", &policy.meta)
}

pub fn resume_instance(controller_id: &str) -> String {
    format!("reseat resume --instance --controller-id {controller_id}")
}

/// The names are the chart's.
pub fn allow_exec(settings: &Settings, namespace: &str) -> String {
    let name = match &*settings.controller_id {
        "default" => "reseat".into(),
        id => format!("reseat-{id}"),
    };
    format!(
        "kubectl create rolebinding {name}-exec --clusterrole={name}-exec --serviceaccount={}:{name} -n {namespace}",
        settings.namespace
    )
}
