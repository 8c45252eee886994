//! `--tls-dir`: files from cert-manager or from the user, reloaded without a restart.

use std::fs;
use std::path::Path;
use std::process::Command;

use reseat_sandbox::process::Ran;
use reseat_sandbox::tools::conda_tool;

use super::pki::{self, Authority, DAY};
use super::*;

fn tls_dir(folder: &Path) -> String {
    format!("--tls-dir={}", folder.display())
}

#[test]
fn a_bad_folder_stops_the_start_and_names_the_file_and_the_cause() {
    let (t, authority) = (idle_fixture(), Authority::lasting(9));
    let folder = tempfile::tempdir().unwrap();
    let assert_refused = |cause: &str| {
        let reseat = t.spawn_reseat(&[&tls_dir(folder.path())]);
        assert_eq!(reseat.wait().code(), Some(1));
        let expected = format!("cannot use --tls-dir {}: {cause}", folder.path().display());
        assert!(reseat.log().contains(&expected), "{}", reseat.log());
    };
    assert_refused("cannot read tls.crt: No such file");
    for (name, from, until, cause) in [
        ("127.0.0.1", -2, -1, "tls.crt expired at"),
        ("127.0.0.1", 1, 2, "tls.crt is not valid before"),
        (
            "a.test",
            -1,
            1,
            r#"tls.crt is for ["a.test"], not for 127.0.0.1"#,
        ),
    ] {
        let pair = authority.issue(&[name], DAY * from, DAY * until);
        authority.write(&pair, folder.path());
        assert_refused(cause);
    }
    let (good, other) = (
        authority.issue_for_loopback(),
        authority.issue_for_loopback(),
    );
    for (file, contents, cause) in [
        ("tls.crt", "", "tls.crt holds no certificate"),
        (
            "tls.crt",
            &good.certificate[..200],
            "cannot read tls.crt: its PEM is cut short",
        ),
        ("tls.key", &good.key[..100], "tls.key holds no whole"),
        ("tls.key", &other.key, "tls.key is not the key of tls.crt"),
        ("ca.crt", "junk", "ca.crt holds no certificate"),
        (
            "ca.crt",
            &Authority::lasting(9).pem(),
            "no authority in ca.crt has signed",
        ),
    ] {
        authority.write(&good, folder.path());
        fs::write(folder.path().join(file), contents).unwrap();
        assert_refused(cause);
    }
    assert!(t.find(WEBHOOKS, &instance(&t)).is_none());
}

#[test]
fn the_old_pair_is_served_until_the_new_one_is_complete() {
    let (t, authority) = (idle_fixture(), Authority::lasting(9));
    let (old, new) = (
        authority.issue_for_loopback(),
        authority.issue_for_loopback(),
    );
    let folder = tempfile::tempdir().unwrap();
    authority.write(&old, folder.path());
    let reseat = t.start_reseat(&[&tls_dir(folder.path())]);
    assert_eq!(bundles(&t), [(); 4].map(|()| authority.pem()));

    for (file, contents, complaint) in [
        ("tls.crt", &new.certificate[..200], "its PEM is cut short"),
        (
            "tls.crt",
            &new.certificate,
            "tls.key is not the key of tls.crt",
        ),
        ("tls.key", &new.key[..100], "tls.key holds no whole"),
    ] {
        fs::write(folder.path().join(file), contents).unwrap();
        await_log(&reseat, complaint);
        assert!(pki::serves(&reseat, &old.certificate, &authority.pem()));
        assert_eq!(reseat.get("/readyz").code, 200);
    }

    fs::write(folder.path().join("tls.key"), &new.key).unwrap();
    eventually("the new certificate is served", || {
        pki::serves(&reseat, &new.certificate, &authority.pem())
    });
    let secrets = t.cluster.api.list(&SECRET.collection(&t.reseat_namespace));
    assert!(secrets.unwrap().is_empty());
}

#[test]
#[ignore = "slow: `.ci/long stories` runs it"]
fn story_no_admission_fails_while_the_replicas_get_files_of_a_new_authority_one_by_one() {
    let (t, old, new) = (idle_fixture(), Authority::lasting(9), Authority::lasting(9));
    let folders = [(); 2].map(|()| tempfile::tempdir().unwrap());
    let replicas = folders.each_ref().map(|folder| {
        old.write(&old.issue_for_loopback(), folder.path());
        t.start_reseat(&[NO_WEBHOOKS, &tls_dir(folder.path())])
    });
    load::register(&t, &[&replicas[0], &replicas[1]]);

    load::assert_no_admission_fails_during(&t, || {
        let pair = new.issue_for_loopback();
        for (replica, folder) in replicas.iter().zip(&folders) {
            new.write(&pair, folder.path());
            eventually("the replica serves the new certificate", || {
                pki::serves(replica, &pair.certificate, &new.pem())
            });
        }
    });
}

#[test]
fn without_a_ca_crt_the_api_server_is_told_to_trust_the_certificate_itself() {
    let (t, authority) = (idle_fixture(), Authority::lasting(9));
    let folder = tempfile::tempdir().unwrap();
    authority.write(&authority.issue_for_loopback(), folder.path());
    fs::remove_file(folder.path().join("ca.crt")).unwrap();

    t.spawn_reseat(&[&tls_dir(folder.path())]);

    t.enforce(t.policy("db", json!({})));
    eventually("pods are stamped", || load::admit(&t).is_ok());
}

#[test]
fn the_example_script_makes_a_folder_that_the_api_server_accepts_and_renews_it() {
    let (t, folder) = (idle_fixture(), tempfile::tempdir().unwrap());
    let make = || {
        let mut script = Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/certs/issue.sh"));
        script.env("OPENSSL", conda_tool("openssl", "openssl=3").unwrap());
        Ran::from(script.arg(folder.path()).args(["a.test", "127.0.0.1"])).ok();
        ["tls.crt", "ca.crt"].map(|file| fs::read_to_string(folder.path().join(file)).unwrap())
    };
    let [first, authority] = make();
    let reseat = t.start_reseat(&[&tls_dir(folder.path())]);
    t.enforce(t.policy("db", json!({})));
    eventually("pods are stamped", || load::admit(&t).is_ok());

    let [second, _] = make();
    assert_ne!(first, second);
    eventually("the renewed certificate is served", || {
        pki::serves(&reseat, &second, &authority)
    });
}
