//! Random operations on one document in many styles, read back by an independent parser.

use mcpform_yaml::{Document, Op, Step, to_yaml};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};

const DOCUMENTS: &[&str] = &[
    "# head\nname: a # one\nlist:\n  # first\n  - k: 1\n    m: [x, y]\n\n  # second\n  - k: 'é'\n    n:\n      o: \"p\"\ntext: |\n  line\n\n  🙂\nz: >-\n  folded\n  more\n",
    "list:\n- a\n- - b\n  - c\n-\n  k: 1\n  e:\nempty: []\nmap: {}\nlast: |\n  x",
    "list:\n  - { type: url, name: a,    url: \"${A}\" }  # c\n  - { type: url, name: long, url: b }\nflow: [\n  a, # c\n  {b: 1},\n]\n",
    "\u{feff}a:\r\n    b: 中文\r\n    c:\n        -   d: 1\r\n            e: 2\r\nf: 1",
    "{\n  \"a\": [\n    {\n      \"b\": 1,\n      \"c\": {\"d\": \"é\"}\n    },\n    2\n  ],\n  \"e\": [],\n  \"f\": {}\n}\n",
    "{\"a\":[1,{\"b\":null}],\"c\":\"d\"}",
];

fn text() -> impl Strategy<Value = String> {
    let piece = prop::sample::select(vec![
        "a", "word", " ", "\n", ":", "#", "'", "\"", "\\", "é", "🙂", "no", "1", "e3", "-", ",", "{", "\t", "$",
        "\u{85}", "---", "?", "<<",
    ]);
    prop::collection::vec(piece, 0..6).prop_map(|pieces| pieces.concat())
}

fn value() -> impl Strategy<Value = Value> {
    let leaf = prop_oneof![4 => text().prop_map(Value::from), 1 => any::<bool>().prop_map(Value::from), 1 => (0..9).prop_map(Value::from)];
    leaf.prop_recursive(2, 6, 3, |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..3).prop_map(Value::from),
            prop::collection::vec((text(), inner), 0..3).prop_map(|entries| entries.into_iter().collect()),
        ]
    })
}

fn read(text: &str) -> Value {
    serde_yaml::from_str(text.trim_start_matches('\u{feff}')).unwrap_or_else(|error| panic!("{error} in:\n{text}"))
}

fn place<'a>(root: &'a mut Value, steps: &[Step]) -> &'a mut Value {
    steps.iter().fold(root, |value, step| match step {
        Step::Key(key) => &mut value[key],
        Step::Index(index) => &mut value[index],
    })
}

proptest! {
    #![proptest_config(Config { cases: 4000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn an_edit_gives_the_expected_data(
        start in prop::sample::select(DOCUMENTS),
        steps in prop::collection::vec((any::<prop::sample::Index>(), 0..3, value()), 1..4),
    ) {
        let mut document = Document::parse_named("", start);
        let mut expected = read(start);
        for (pick, action, value) in steps {
            let nodes: Vec<_> = document.nodes().filter(|node| !node.is_key()).collect();
            let path = pick.get(&nodes).path();
            let op = match (action, path.0.split_last(), place(&mut expected, &path.0)) {
                (0, Some((last, parent)), _) => {
                    match (last, place(&mut expected, parent)) {
                        (Step::Key(key), Value::Object(map)) => drop(map.shift_remove(key)),
                        (Step::Index(index), Value::Array(items)) => drop(items.remove(*index)),
                        _ => unreachable!(),
                    }
                    Op::Remove(path.clone())
                }
                (1, _, Value::Array(items)) => {
                    items.push(value.clone());
                    Op::Append(path.clone(), value)
                }
                (1, _, target @ Value::Object(_)) | (_, None, target) => {
                    target["new"] = value.clone();
                    Op::Set(path.key("new"), value)
                }
                (_, _, target) => {
                    *target = value.clone();
                    Op::Set(path.clone(), value)
                }
            };
            let edited = document.edit(std::slice::from_ref(&op), &[]);
            prop_assert!(edited.is_ok(), "{op:?} refused on:\n{}", document.text());
            document = edited.unwrap().document;
            prop_assert_eq!(&read(document.text()), &expected, "{}", document.text());
        }
    }

    #[test]
    fn emitted_yaml_reads_back(value in value()) {
        let value = json!({"key": value});
        let text = to_yaml(&value);
        prop_assert_eq!(&read(&text), &value);
        prop_assert_eq!(Document::parse_named("a.yaml", text).root().unwrap().to_value(), value);
    }
}
