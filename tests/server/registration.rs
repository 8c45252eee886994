//! The webhook configuration: made for `--webhook-url`, and otherwise only given its `caBundle`.

use super::pki::Authority;
use super::*;

fn webhooks(t: &Fixture) -> Value {
    t.get(WEBHOOKS, &instance(t))["webhooks"].take()
}

fn without_addresses(mut webhooks: Value) -> Value {
    for webhook in webhooks.as_array_mut().unwrap() {
        webhook["clientConfig"].take();
    }
    webhooks
}

#[test]
fn a_webhook_url_registers_what_the_manifests_do_and_then_leaves_it_alone() {
    let t = running_fixture();
    let registered = t.get(WEBHOOKS, &instance(&t));
    let url = format!("https://{}/mutate", t.reseat().address());
    let all = registered.items("/webhooks");
    assert!(
        all.iter()
            .all(|webhook| webhook.text("/clientConfig/url") == url)
    );

    let yaml = include_str!("../../manifests/controller.yaml");
    let yaml = yaml.replace("reseat-system", &t.reseat_namespace);
    let objects: Vec<Value> = serde_saphyr::from_multiple(&yaml).unwrap();
    let shipped = objects
        .into_iter()
        .find(|object| Kind::of(object) == WEBHOOKS);
    let shipped = (shipped.unwrap()).with(json!({"metadata": {"name": t.scoped("shipped")}}));
    let dry_run = format!("{}?dryRun=All", WEBHOOKS.collection(""));
    let shipped = t.cluster.api.post(&dry_run, &shipped).unwrap()["webhooks"].take();
    assert_eq!(without_addresses(webhooks(&t)), without_addresses(shipped));

    let requests = |verb| {
        let labels = [
            ("resource", "mutatingwebhookconfigurations"),
            ("verb", verb),
        ];
        t.reseat().metric("reseat_api_requests_total", &labels)
    };
    eventually("it has checked again twice", || requests("get") >= 3.0);
    assert_eq!((requests("create"), requests("patch")), (1.0, 0.0));
}

#[test]
fn a_configuration_that_it_registered_is_restored_after_an_edit_or_a_deletion() {
    let t = running_fixture();
    let (name, original) = (instance(&t), webhooks(&t));
    let is_restored = |configuration: &Value| configuration["webhooks"] == original;

    let edited = original[0].clone().with(json!({"timeoutSeconds": 1}));
    t.patch(WEBHOOKS, &name, json!({"webhooks": [edited]}));
    t.until(WEBHOOKS, &name, "is restored", is_restored);

    t.delete(WEBHOOKS, &name);
    t.until(WEBHOOKS, &name, "is made again", is_restored);
}

#[test]
fn in_someone_elses_configuration_only_the_ca_bundle_is_written_and_repaired() {
    let t = idle_fixture();
    let reseat = t.start_reseat(&[NO_WEBHOOKS]);
    assert!(reseat.log().contains("no webhook configuration exists"));
    assert!(t.find(WEBHOOKS, &instance(&t)).is_none());
    load::register(&t, &[&reseat]);
    let (own, original) = (
        String::from_utf8(reseat.ca().unwrap()).unwrap(),
        webhooks(&t),
    );
    assert_eq!(bundles(&t), [own.as_str()]);
    assert_eq!(original[0]["failurePolicy"], "Fail");

    for spoiled in [String::new(), "junk".into(), Authority::lasting(9).pem()] {
        let bundle = json!({"clientConfig": {"caBundle": BASE64_STANDARD.encode(spoiled)}});
        let webhook = original[0].clone().with(bundle);
        t.patch(WEBHOOKS, &instance(&t), json!({"webhooks": [webhook]}));
        eventually("the caBundle is repaired", || bundles(&t)[0].contains(&own));
        eventually("pods are admitted again", || load::admit(&t).is_ok());
    }
    assert_eq!(without_addresses(webhooks(&t)), without_addresses(original));
}
