use std::os::unix::fs::symlink;

use crate::{Folder, HEAD, agent, finish};

#[test]
fn past_a_limit_the_refusal_names_it_within_a_memory_cap() {
    let bomb: String = (1..12).map(|n| format!("a{n}: &a{n} [{}]\n", format!("*a{},", n - 1).repeat(9))).collect();
    let folder = Folder::with(&[
        ("large.yaml", &"#".repeat(9 << 20)),
        ("deep.json", &("[".repeat(99_999) + &"]".repeat(99_999))),
        ("bomb.yaml", &format!("a0: &a0 x\n{bomb}")),
    ]);
    for (file, limit) in
        [("large.yaml", "8 MiB"), ("/dev/zero", "8 MiB"), ("deep.json", "64 levels"), ("bomb.yaml", "8 MiB")]
    {
        for command in ["check", "export --to json", "diff /dev/null"] {
            let script = format!("ulimit -d 100000; exec \"$0\" {command} {file}");
            let run = finish(folder.command("sh").args(["-c", &script, env!("CARGO_BIN_EXE_mcpform")]), "");
            assert!(run.status > 0 && (run.stdout + &run.stderr).contains(limit), "{command} {file}: {}", run.stderr);
        }
    }
}

#[test]
fn a_walk_skips_pipes_and_loops_and_a_named_pipe_is_read() {
    let folder = Folder::with(&[("agents/a.yaml", &format!("{HEAD}tools: [pipe.yaml, loop.yaml]\n"))]);
    symlink("..", folder.path("agents/up")).unwrap();
    symlink("loop.yaml", folder.path("agents/loop.yaml")).unwrap();
    assert!(folder.command("mkfifo").arg("agents/pipe.yaml").status().unwrap().success());
    assert!(folder.run("check").stdout.contains("Checked 1 file: 1 error"));
    let pipe = folder.path("agents/pipe.yaml");
    let writer = std::thread::spawn(move || std::fs::write(pipe, HEAD));
    assert!(folder.run("check agents/pipe.yaml").stdout.contains("Checked 1 file: 0 errors"));
    writer.join().unwrap().unwrap();
}

#[test]
fn an_include_cannot_bring_in_what_lies_outside() {
    let folder = Folder::with(&[
        ("../private.yaml", "type: confidential\nconfidential: 1\n"),
        ("../private.agent.yaml", &agent("confidential", "")),
    ]);
    symlink("../private.yaml", folder.path("link.yaml")).unwrap();
    symlink("../private.agent.yaml", folder.path("agent.link.yaml")).unwrap();
    let absolute = folder.path("../private.yaml");
    folder
        .write("agent.yaml", format!("{HEAD}tools: [../private.yaml, ../*.yaml, link.yaml, {}]\n", absolute.display()));
    folder.write("deployment.yaml", "name: D\nagent: ../private.agent.yaml\nenvironment_id: env_1\n");
    for arguments in ["check --notes", "show agent.yaml", "show deployment.yaml", "export agent.yaml --to json"] {
        let run = folder.run(arguments);
        assert!(!(run.stdout + &run.stderr).contains("confidential"), "{arguments}");
    }
    assert_eq!(folder.run("check agent.yaml --notes").stdout.matches("outside the repository").count(), 4);
    folder.write("../.git/HEAD", "");
    assert!(folder.run("check agent.yaml").stdout.contains("confidential"));
}
