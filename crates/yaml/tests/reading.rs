use std::assert_matches;

use mcpform_yaml::{Document, Format, Quirk};
use serde_json::{Value, json};

fn read(text: &str) -> Value {
    Document::parse_named("", text).root().unwrap().to_value()
}

fn error(text: &str, format: Format) -> (String, usize, bool) {
    let document = Document::parse(text, format);
    let error = document.error().expect("a syntax error");
    (error.message.clone(), document.lines().line(error.span.start), error.over_limit)
}

#[test]
fn scalars_are_typed_as_ant_types_them() {
    assert_eq!(
        read("[010, 0o10, 0x1F, 0b11, 1_000, +1, .5, 5., 1.10, 1.0e-7]"),
        json!([8, 8, 31, 3, 1000, 1, 0.5, 5.0, 1.1, 1e-7])
    );
    assert_eq!(
        read("[no, 08, 1:30, 2026-01-02, 1e3, 1.2.3, !foo x]"),
        json!(["no", "08", "1:30", "2026-01-02", "1e3", "1.2.3", "x"])
    );
    assert_eq!(read("{010: TRUE, b: ~, c: , d: !!str 1}"), json!({"8": true, "b": null, "c": null, "d": "1"}));
}

#[test]
fn a_bare_tag_makes_text() {
    assert_eq!(read("[! 12, ! true, !own 12]"), json!(["12", "true", 12]));
}

#[test]
fn portable_text_has_nothing_that_ant_misreads() {
    for text in ["a: { b: one\n  two }\n", "a: { b:c }\n", "a: >-\n  one \n", "a: >\n  one\n  two"] {
        let is_misread = |document: &Document| document.nodes().any(|node| node.misreading().is_some());
        let document = Document::parse(text, Format::Yaml);
        assert!(is_misread(&document) && !is_misread(&document.portable().unwrap()), "{text}");
    }
}

#[test]
fn the_last_merge_wins() {
    let text = "x: &x {k: 1}\ny:\n  k: 2\n  <<: *x\n";
    assert_eq!(read(text)["y"], json!({"k": 1}));
    assert_matches!(Document::parse(text, Format::Yaml).quirks(), [Quirk::MergeOverrides { .. }]);
}

#[test]
fn unnamed_text_shows_its_format() {
    assert_eq!(Format::from_content("\u{feff} {\n \"a\": 1}"), Format::Json);
    assert_eq!(Format::from_content("{a: 1}"), Format::Yaml);
    assert_eq!(Format::from_content("\n---\na: 1\n---\n# Title\nNote: text"), Format::Markdown);
    assert_eq!(Format::from_content("---\na: 1\n---\nb: 2\n"), Format::Yaml);
}

#[test]
fn json_may_hold_what_yaml_may_not() {
    assert_eq!(read("{\"a\u{7f}\": [\"\u{80}\\n\u{ffff}\", 1]}"), json!({"a\u{7f}": ["\u{80}\n\u{ffff}", 1]}));
}

#[test]
fn json_numbers_keep_their_last_digit() {
    let exact: f64 = "31245270191439438e-23".parse().unwrap();
    assert_eq!(read("{\"a\": [31245270191439438e-23, 1E400]}"), json!({"a": [exact, null]}));
}

#[test]
fn json_is_strict() {
    assert_eq!(
        error("{\n\"a\": 1 // c\n}", Format::Json),
        ("This is not valid JSON: JSON has no comments".into(), 2, false)
    );
    assert!(error("{\"a\": 1,}", Format::Json).0.contains("comma"));
}

#[test]
fn what_copying_brings_along_is_named() {
    assert!(error("```yaml\na: 1\n```\n", Format::Yaml).0.contains("code fence"));
    assert!(error("```json\n{}\n```\n", Format::Json).0.contains("code fence"));
    assert!(error("a:\u{a0}1\nb: 2\n", Format::Yaml).0.contains("no-break space"));
    assert!(error("{“a”: 1}", Format::Json).0.contains("curly quote"));
    assert_eq!(Document::parse("---\ra: 1\r---\rOne\rTwo", Format::Markdown).body().unwrap(), "One\nTwo");
}

#[test]
fn errors_in_front_matter_count_lines_in_the_whole_file() {
    assert_eq!(error("\n---\na: 1\nb: *x\n---\n", Format::Markdown).1, 4);
    assert!(error("---\na: 1\n", Format::Markdown).0.contains("closing"));
}

#[test]
fn limits_are_named() {
    let bomb: String = (1..10).map(|n| format!("a{n}: &a{n} [{}]\n", format!("*a{},", n - 1).repeat(9))).collect();
    let chain: String = (1..100).map(|n| format!("a{n}: &a{n} [*a{}]\n", n - 1)).collect();
    for (text, limit) in [
        (format!("a0: &a0 x\n{bomb}"), "aliases expand to more than the limit of 8 MiB"),
        (format!("a0: &a0 x\n{chain}"), "64 levels"),
        ("[".repeat(10_000), "64 levels"),
        ("- ".repeat(10_000), "64 levels"),
        ("#".repeat(9 << 20), "8 MiB"),
        ("- a\n".repeat(500_001), "500000 keys and values"),
    ] {
        let (message, _, over_limit) = error(&text, Format::Yaml);
        assert!(over_limit && message.contains(limit), "{message}");
    }
    assert!(error("a: &x [*x]", Format::Yaml).0.contains("its own anchor"));
}

#[test]
fn comments_are_not_sought_inside_scalars() {
    let document = Document::parse("# a\nk: '# no' # b\nl: | # c\n  # no\nm: x#no\n", Format::Yaml);
    let comments: Vec<_> = document.comments().iter().map(|span| &document.text()[span.range()]).collect();
    assert_eq!(comments, ["# a", "# b", "# c"]);
}

#[test]
fn columns_count_characters() {
    let document = Document::parse("\u{feff}é: 1\r\n🙂: x", Format::Yaml);
    let lines = document.lines();
    let at = |key| document.root().unwrap().get(key).unwrap().span().start;
    assert_eq!(
        [lines.line(at("é")), lines.column(at("é")), lines.line(at("🙂")), lines.column(at("🙂"))],
        [1, 4, 2, 4]
    );
}
