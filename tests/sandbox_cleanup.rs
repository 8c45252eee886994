//! However the owner of a sandbox ends, no process and no file stays behind.
//!
//! Each test runs this binary again, as an owner whose fixture is never dropped.
#![cfg(target_os = "linux")]

use std::fs;
use std::io::{BufRead, BufReader, Read};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};

use rustix::process::{Pid, Signal, kill_process_group};

use crate::support::*;

const AS_OWNER: &str = "SANDBOX_TEST_AS_OWNER";

/// A live process's name and parent.
fn inspect(pid: u32) -> Option<(String, u32)> {
    let stat = fs::read_to_string(format!("/proc/{pid}/stat")).ok()?;
    let (name, rest) = stat.split_once('(')?.1.rsplit_once(") ")?;
    let mut fields = rest.split(' ');
    fields.next().filter(|state| *state != "Z")?;
    Some((name.to_owned(), fields.next()?.parse().ok()?))
}

fn assert_nothing_outlives(end: impl FnOnce(&mut Child)) {
    if std::env::var_os(AS_OWNER).is_some() {
        std::mem::forget(fixture());
        println!("\nrunning");
        let _ = std::io::stdin().read(&mut [0]);
        panic!("the owner panics once its input ends");
    }
    let temporary = tempfile::tempdir().unwrap();
    let mut owner = Command::new(std::env::current_exe().unwrap())
        .args([
            std::thread::current().name().unwrap(),
            "--exact",
            "--nocapture",
        ])
        .env(AS_OWNER, "1")
        .env("TMPDIR", temporary.path())
        .process_group(0)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let mut output = BufReader::new(owner.stdout.take().unwrap()).lines();
    assert!(
        output.any(|line| line.unwrap() == "running"),
        "the owner did not start"
    );
    let pids = fs::read_dir("/proc").unwrap().flatten();
    let children: Vec<_> = (pids.filter_map(|entry| entry.file_name().to_str()?.parse().ok()))
        .filter_map(|pid| {
            Some((
                pid,
                inspect(pid).filter(|process| process.1 == owner.id())?.0,
            ))
        })
        .collect();
    for program in [
        "etcd",
        "kube-apiserver",
        "kube-controller",
        "kube-scheduler",
        "reseat",
    ] {
        assert!(
            children.iter().any(|child| child.1 == program),
            "{program}: {children:?}"
        );
    }
    let files = || fs::read_dir(temporary.path()).unwrap().count();
    assert_eq!(files(), 1);

    end(&mut owner);
    assert!(!owner.wait().unwrap().success());

    eventually("its children have ended", || {
        children.iter().all(|child| inspect(child.0).is_none())
    });
    eventually("its files are gone", || files() == 0);
}

/// A terminal sends Ctrl-C to the whole group too; SIGKILL is that without any chance to react.
#[test]
fn nothing_outlives_an_owner_whose_process_group_is_killed() {
    assert_nothing_outlives(|owner| {
        kill_process_group(Pid::from_child(owner), Signal::KILL).unwrap()
    });
}

#[test]
fn nothing_outlives_an_owner_that_panics() {
    assert_nothing_outlives(|owner| drop(owner.stdin.take()));
}
