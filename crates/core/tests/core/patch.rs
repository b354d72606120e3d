//! Patches are judged by git itself.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use mcpform_core::patch::{LineKind, combined, hunks, unified, without_secrets};
use mcpform_yaml::Document;
use proptest::prelude::*;

/// A folder inside a new repository, since git treats paths differently there than at the top.
fn folder(test: &str) -> PathBuf {
    let repository = Path::new(env!("CARGO_TARGET_TMPDIR")).join(test);
    let _ = fs::remove_dir_all(&repository);
    fs::create_dir_all(repository.join("team")).unwrap();
    git(&repository, "init", "");
    repository.join("team")
}

fn git(folder: &Path, command: &str, input: &str) {
    let mut git = Command::new("git");
    git.args(["-c", "core.autocrlf=false", command]).current_dir(folder);
    let mut child = git.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success(), "{}\n{input}", String::from_utf8_lossy(&output.stderr));
}

fn assert_applies(folder: &Path, files: &[(&str, Option<&str>, &str)]) {
    for (path, old) in files.iter().filter_map(|(path, old, _)| Some((folder.join(path), (*old)?))) {
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, old).unwrap();
    }
    git(folder, "apply", &files.iter().map(|(path, old, new)| unified(path, *old, new)).collect::<String>());
    for (path, _, new) in files {
        assert_eq!(fs::read_to_string(folder.join(path)).unwrap(), *new, "{path}");
    }
}

#[test]
fn git_applies_one_patch_of_awkward_files() {
    let files = [
        ("crlf.yaml", Some("a: 1\r\nb: 2\r\n"), "a: 1\r\nb: 3\r\nc: 4\r\n"),
        ("to-crlf.yaml", Some("a: 1\n"), "a: 1\r\n"),
        ("lone-cr.yaml", Some("a: 1\rb: 2\r"), "a: 1\rb: 3\r"),
        ("bom.yaml", Some("\u{feff}a: 1\n"), "\u{feff}a: 2\n"),
        ("gains-end.yaml", Some("a: 1"), "a: 1\n"),
        ("keeps-no-end.yaml", Some("a: 1\nb: 2"), "a: 2\nb: 2"),
        ("emptied.yaml", Some("a: 1\n"), ""),
        ("filled.yaml", Some(""), "a: 1\n"),
        ("same.yaml", Some("a: 1\n"), "a: 1\n"),
        ("front.md", Some("---\n-- a\n---\n"), "---\n++ b\n---\n"),
        ("new/deep/agent.yaml", None, "a: 1"),
        ("my agents/é 終.yaml", Some("a: 1\n"), "a: 2\n"),
        ("new one.yaml", None, "a: 1\r\n"),
    ];
    let folder = folder("awkward");
    assert_applies(&folder, &files);
    assert_applies(folder.parent().unwrap(), &files);
}

#[test]
fn hunks_number_their_lines_and_part_where_changes_lie_far_apart() {
    let old: String = (1..=20).map(|number| format!("{number}\n")).collect();
    let found = hunks(&old, &old.replace("\n2\n", "\ntwo\n2b\n").replace("\n15\n", "\n"));
    let numbers = |index: usize| found[index].lines.iter().map(|line| (line.old, line.new)).collect::<Vec<_>>();
    assert_eq!(found.len(), 2);
    assert_eq!(numbers(0)[..4], [(Some(1), Some(1)), (Some(2), None), (None, Some(2)), (None, Some(3))]);
    assert_eq!(numbers(1)[2..5], [(Some(14), Some(15)), (Some(15), None), (Some(16), Some(16))]);
    assert_eq!((found[1].lines[3].kind, found[1].lines[3].text.as_str()), (LineKind::Removed, "15\n"));
}

#[test]
fn changes_combine_unless_they_touch() {
    let base = "a\nb\nc\nd\n";
    assert_eq!(combined(base, "A\nb\nc\nd\n", "a\nb\nc\ne\nf").as_deref(), Some("A\nb\nc\ne\nf"));
    assert_eq!(combined(base, "A\nb\nc\nd\n", "A\nb\nd\n").as_deref(), Some("A\nb\nd\n"));
    assert_eq!(combined(base, "A\nb\nc\nd\n", "a\nB\nc\nd\n"), None);
    assert_eq!(combined(base, "a\nx\nb\nc\nd\n", "a\ny\nb\nc\nd\n"), None);
}

proptest! {
    #![proptest_config(crate::support::seeded(100))]

    #[test]
    fn a_patch_without_secrets_applies_or_names_the_line_in_the_way(
        old in prop::collection::vec("[a-f]|hush", 1..14), edits in prop::collection::vec((0..14_usize, 0..2_usize, "x?"), 1..3),
    ) {
        let mut new = old.clone();
        for (at, cut, put) in edits {
            let range = at.min(new.len())..(at + cut).min(new.len());
            new.splice(range, (!put.is_empty()).then_some(put));
        }
        let [old, new] = [old, new].map(|lines| Document::parse_named("a.yaml", lines.join("\n") + "\n"));
        match without_secrets("a.yaml", &old, &new, &["hush".into()]) {
            Ok(patch) if patch.is_empty() => prop_assert_eq!(old.text(), new.text()),
            Ok(patch) => {
                let folder = folder("discreet");
                fs::write(folder.join("a.yaml"), old.text()).unwrap();
                git(&folder, "apply", &patch);
                prop_assert_eq!(fs::read_to_string(folder.join("a.yaml")).unwrap(), new.text());
                prop_assert!(!patch.contains("hush"));
            }
            Err(line) => prop_assert!([&old, &new].iter().any(|side| side.text().lines().nth(line.0 - 1) == Some("hush"))),
        }
    }

    #[test]
    fn any_change_applies_and_combines_with_none(
        old in "([ab-]?\r?\n){0,30}a?", (at, cut, put) in (0..60_usize, 0..9_usize, "[abc\n]{0,6}"), end in "c?\n?",
    ) {
        let new = format!("c{}{put}{}{end}", old.get(..at).unwrap_or(&old), old.get(at + cut..).unwrap_or_default());
        assert_applies(&folder("random"), &[("a.yaml", Some(&old), &new)]);
        prop_assert_eq!(combined(&old, &old, &new), Some(new.clone()));
        prop_assert_eq!(combined(&old, &new, &new), Some(new));
    }
}
