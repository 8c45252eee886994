//! Links between pages, and mentions of a page in code and manifests.

use super::*;

/// The lines outside code blocks.
fn prose(page: &str) -> impl Iterator<Item = &str> {
    page.split("```").step_by(2).flat_map(str::lines)
}

/// The anchor that GitHub gives a heading.
fn anchor(heading: &str) -> String {
    let words = heading.trim_start_matches('#').trim().to_lowercase();
    (words.replace(' ', "-")).replace(|c: char| !c.is_alphanumeric() && !"-_".contains(c), "")
}

fn resolves(base: &Path, this_page: &Path, target: &str) -> bool {
    let (file, wanted) = target.split_once('#').unwrap_or((target, ""));
    let path = match file {
        "" => this_page.to_owned(),
        _ => base.join(file),
    };
    let has_anchor =
        || prose(&read(&path)).any(|line| line.starts_with('#') && anchor(line) == wanted);
    path.exists() && (wanted.is_empty() || has_anchor())
}

#[test]
fn every_relative_link_resolves() {
    let mut pages = [
        files("docs"),
        files("certs"),
        vec![root().join("README.md")],
    ]
    .concat();
    pages.retain(|page| page.extension().is_some_and(|extension| extension == "md"));
    let mut broken = Vec::new();
    for page in &pages {
        for line in prose(&read(page)) {
            let targets = line
                .split("](")
                .skip(1)
                .filter_map(|rest| rest.split_once(')'));
            for (target, _) in targets.filter(|(target, _)| !target.contains("://")) {
                if !resolves(page.parent().unwrap(), page, target) {
                    broken.push(format!("{}: {target}", page.display()));
                }
            }
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
}

#[test]
fn every_page_that_code_or_a_manifest_names_exists() {
    let folders = ["src", "tests", "manifests", "sandbox/examples", ".ci"];
    let mut broken = Vec::new();
    for file in folders.into_iter().flat_map(files) {
        let text = fs::read_to_string(&file).unwrap_or_default();
        let words = text.split(|c: char| !c.is_alphanumeric() && !"/.#-".contains(c));
        let names = words.filter(|word| word.starts_with("docs/") && word.contains(".md"));
        for name in names.map(|name| name.trim_end_matches('.')) {
            if !resolves(root(), &file, name) {
                broken.push(format!("{}: {name}", file.display()));
            }
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
}
