use std::path::Path;

use super::team;
use crate::finish;

#[test]
fn neovim_opens_a_file_shows_its_problem_fixes_it_and_renames_a_server() {
    let (folder, manual) = (team(), include_str!("../../../../../docs/editors.md"));
    let files = ["agents/helper.md", "shared/server.yaml", "shared/toolset.yaml"];
    folder.write("mcpform.toml", "");
    folder.write(
        "shared/toolset.yaml",
        "{ type: mcp_toolset, mcp_server_name: docs,\r\n  configs: [{ name: 😀日本, enabled: no }] }\r\n",
    );
    folder.write("../init.lua", manual.split("```lua\n").nth(1).unwrap().split("```").next().unwrap());
    folder.write("../drive.lua", include_str!("neovim.lua"));
    let expected = files.map(|name| folder.read(name).replace("name: docs", "name: wiki").replace(": no ", ": false "));

    let programs = Path::new(env!("CARGO_BIN_EXE_mcpform")).parent().unwrap();
    let mut neovim = folder.command("nvim");
    neovim.env("PATH", format!("{}:{}", programs.display(), std::env::var("PATH").unwrap()));
    neovim.envs(["CONFIG", "DATA", "STATE", "CACHE"].map(|kind| (format!("XDG_{kind}_HOME"), folder.path("../home"))));
    let run = finish(neovim.args(["--headless", "-n", "-u", "../init.lua", "-l", "../drive.lua"]), "");
    assert_eq!(run.status, 0, "{}", run.stderr);
    assert_eq!(files.map(|name| folder.read(name)), expected);
}
