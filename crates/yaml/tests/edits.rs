use mcpform_yaml::{Document, Format, Op, Path, Refusal, Step};
use serde_json::{Value, json};

fn path(route: &str) -> Path {
    let step = |part: &str| part.parse().map_or_else(|_| Step::Key(part.into()), Step::Index);
    Path(route.split('.').filter(|part| !part.is_empty()).map(step).collect())
}

fn set(route: &str, value: Value) -> Op {
    Op::Set(path(route), value)
}

fn append(route: &str, value: Value) -> Op {
    Op::Append(path(route), value)
}

fn remove(route: &str) -> Op {
    Op::Remove(path(route))
}

fn try_edit(text: &str, ops: &[Op]) -> Result<String, Refusal> {
    let edited = Document::parse_named("", text).edit(ops, &["name", "enabled", "policy"])?;
    Ok(edited.document.text().to_owned())
}

macro_rules! cases {
    ($($name:ident: $before:expr, [$($op:expr),+] => $after:expr;)*) => {$(
        #[test]
        fn $name() {
            assert_eq!(try_edit($before, &[$($op),+]).as_deref(), Ok($after));
        }
    )*};
}

cases! {
    keeps_quotes_and_comment: "a:   'x'  # c\n", [set("a", json!("it's"))] => "a:   'it''s'  # c\n";
    quotes_what_readers_disagree_on: "a: x\nb: x\n", [set("a", json!("no")), set("b", json!("1e3"))] => "a: \"no\"\nb: \"1e3\"\n";
    keeps_a_plain_url_plain_in_flow: "- {u: http://a}\n", [set("0.u", json!("https://b/c"))] => "- {u: https://b/c}\n";
    fills_an_empty_value: "a: # c\nb:\n", [set("a", json!(1)), set("b", json!("x"))] => "a: 1 # c\nb: x\n";
    moves_a_comment_up_to_a_new_block_header: "a: x # c\nb: 1\n", [set("a", json!("l\nm\n"))] => "a: | # c\n  l\n  m\nb: 1\n";
    quotes_when_a_block_would_swallow_a_comment: "a: x\n    # deep\n", [set("a", json!("l\nm"))] => "a: \"l\\nm\"\n    # deep\n";
    keeps_untouched_folded_lines: "a: >\n  one two\n  three\n  four\n\n  five\n", [set("a", json!("one two 3\nx four\nfive\n"))]
        => "a: >\n  one two\n  3\n\n  x\n  four\n\n  five\n";
    keeps_untouched_literal_lines: "a: |\r\n  one\n  \n  two\r\nb: 1", [set("a", json!("one\n\ntwo\nnew\n"))]
        => "a: |\r\n  one\n  \n  two\r\n  new\r\nb: 1";
    empties_a_block_scalar: "a: | # c\n  x\nb: 1\n", [set("a", json!(""))] => "a: \"\" # c\nb: 1\n";
    strips_a_block_scalar_that_ended_the_file: "a: |\n  x", [set("b", json!(1))] => "a: |-\n  x\nb: 1";
    adds_after_kept_blank_lines: "a: |+\n  x\n\n", [set("b", json!(1))] => "a: |+\n  x\n\nb: 1\n";
    places_a_key_by_the_given_order: "name: a\npolicy: b\n", [set("enabled", json!(true))] => "name: a\nenabled: true\npolicy: b\n";
    creates_missing_parents_once: "a: 1\n", [set("b.c", json!(1)), set("b.d", json!(2))] => "a: 1\nb:\n  c: 1\n  d: 2\n";
    fills_an_empty_list_in_block_style: "l: []  # c\nz: 1\n", [append("l", json!({"a": 1, "b": 2}))] => "l:  # c\n  - a: 1\n    b: 2\nz: 1\n";
    empties_a_block_list: "l:  # c\n  # about\n  - a: 1\nz: 1\n", [remove("l.0")] => "l: []  # c\nz: 1\n";
    follows_an_indentless_list: "l:\n- a: 1\n", [append("l", json!({"a": 2})), append("m", json!("x"))] => "l:\n- a: 1\n- a: 2\nm:\n- x\n";
    pads_into_columns: "- { k: a,    u: \"x\" }\n- { k: long, u: \"y\" }\n", [append("", json!({"u": "z", "k": "bb"}))]
        => "- { k: a,    u: \"x\" }\n- { k: long, u: \"y\" }\n- { k: bb,   u: \"z\" }\n";
    keeps_blank_lines_between_items: "- a\n\n- b\n", [append("", json!("c"))] => "- a\n\n- b\n\n- c\n";
    removes_a_key_on_the_dash_line: "- a: 1\n  b: 2\n", [remove("0.a")] => "- b: 2\n";
    keeps_the_next_keys_comment: "a:\n  b: 1\n# about z\nz: 1\n", [remove("a.b")] => "a: {}\n# about z\nz: 1\n";
    removes_the_last_lines_without_a_final_break: "- a\n- b\n- c", [remove("1"), remove("2")] => "- a";
    removes_from_flow: "l: [a, b, c, d]\n", [remove("l.0"), remove("l.2"), remove("l.3")] => "l: [b]\n";
    puts_a_comma_before_a_comment: "l: [\n  a # c\n]\n", [append("l", json!("b"))] => "l: [\n  a, # c\n  b\n]\n";
    takes_the_previous_comma_in_json: "{\n\t\"a\": 1,\n\t\"b\": 2\n}", [remove("b")] => "{\n\t\"a\": 1\n}";
    indents_new_json: "{\n\t\"a\": []\n}", [append("a", json!({"b": "🙂"}))] => "{\n\t\"a\": [\n\t\t{\n\t\t\t\"b\": \"🙂\"\n\t\t}\n\t]\n}";
    keeps_json_minified: "{\"a\":[1]}", [set("b", json!({"c": [1, 2]}))] => "{\"a\":[1],\"b\":{\"c\":[1,2]}}";
    keeps_bom_and_crlf: "\u{feff}a: 1\r\n", [set("b", json!([1]))] => "\u{feff}a: 1\r\nb:\r\n  - 1\r\n";
    edits_front_matter: "---\nl:\n  - a\n---\nBody\n", [append("l", json!("b"))] => "---\nl:\n  - a\n  - b\n---\nBody\n";
    starts_an_empty_document: "# c", [set("a", json!(1))] => "# c\na: 1\n";
    renames_a_key: "'a': 1 # c\n", [Op::RenameKey(path("a"), "b".into())] => "'b': 1 # c\n";
    copies_an_alias_to_edit_it: "a: &x {k: 1}\nb: *x\n", [set("b.k", json!(2))] => "a: &x {k: 1}\nb:\n  k: 2\n";
    overrides_a_merged_key: "a: &x {k: 1}\nb:\n  <<: *x\n", [set("b.k", json!(2))] => "a: &x {k: 1}\nb:\n  <<: *x\n  k: 2\n";
    edits_under_an_unused_anchor: "a: &x\n  - k\n", [remove("a.0")] => "a: &x []\n";
    writes_floats_with_a_dot: "a: 1\n", [set("a", json!(1e-7))] => "a: 1.0e-7\n";
}

#[test]
fn refuses_what_would_change_or_lose_other_data() {
    assert_eq!(try_edit("a: &x 1\nb: *x\n", &[set("a", json!(2))]), Err(Refusal::Shared));
    assert_eq!(try_edit("a: &x 1\nb: *x\n", &[remove("a")]), Err(Refusal::Shared));
    assert_eq!(try_edit("a: text\n", &[set("a.b", json!(2))]), Err(Refusal::Blocked));
    assert_eq!(try_edit("a: 1\na: 2\n", &[set("a", json!(3))]), Err(Refusal::Blocked));
    assert_eq!(try_edit("a: 1\nb: 2\n", &[Op::RenameKey(path("a"), "b".into())]), Err(Refusal::Blocked));
    assert_eq!(try_edit("a: [\n", &[set("a", json!(2))]), Err(Refusal::Syntax));
}

#[test]
fn a_markdown_body_keeps_its_untouched_line_ends() {
    let body = |text, body| Document::parse(text, Format::Markdown).edit_body(body).unwrap().document.text().to_owned();
    assert_eq!(body("---\na: 1\n---\n\né\r\ntwo\nend\n\n", "é\n2\nend"), "---\na: 1\n---\n\né\r\n2\nend\n\n");
    assert_eq!(body("---\r\na: 1\r\n---", "x\ny"), "---\r\na: 1\r\n---\r\nx\r\ny\r\n");
}
