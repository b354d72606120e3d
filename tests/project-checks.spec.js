// A whole folder in the page: the same verdicts as the CLI's, and edits that reach across files.
import { cp, mkdir, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';

import { HEAD, agent, expect, mcpform, test } from './support.js';

/** Mistakes of each kind that only a whole project shows, and files that are no part of it. */
const EXTRAS = {
  'shared/toolsets/twice.yaml': '\ufefftype: agent_toolset_20260401\nconfigs: []\nconfigs: []\n',
  'teams/data/agents/lead.yaml': `${HEAD}tools: [../../../shared/toolsets/twice.yaml]\nsystem: "@./prompt.md"\nmultiagent: { type: coordinator, agents: [./build/helper.md, agent_01responder] }\n`,
  'teams/data/agents/prompt.md': 'Be brief.\n',
  'teams/data/agents/build/helper.md': '---\nname: Helper\n---\n',
  'teams/data/agents/typo.md': '---\nname: Typo\nmodle: claude-opus-5\n---\n',
  'environments/clod.yaml': 'name: E\nconfig: { type: clod }\n',
  'config/all.json': JSON.stringify(
    { agents: [{ name: 'A', model: 'claude-opus-5', tools: [{ type: 'mcp_toolset' }] }] },
    null,
    2,
  ),
  'tests/agent_run.yaml': 'interactions: [{ request: { headers: { Accept: [application/json] } } }]\n',
  'skills/pdf/SKILL.md': '',
  'skills/pdf/agents/a.yaml': `${HEAD}tools: 1\n`,
  'dist/agent.yaml': `${HEAD}tools: 1\n`,
};

async function listed(editor) {
  const more = editor.problems.getByRole('button', { name: /more/i });
  while (await more.count()) await more.click({ delay: 10 }).catch(() => {});
  const rows = await editor.problems.locator('li').evaluateAll((items) =>
    items.map((item) => ({
      rule: item.dataset.rule,
      place: item.querySelector('.place').textContent,
      message: `${item.querySelector('.jump > span:nth-child(2)').textContent}. ${item.querySelector('p:not(.place)').textContent}`,
    })),
  );
  return rows.map(({ rule, place, message }) => `${place} ${rule} ${message}`.trim()).sort();
}

for (const settings of ['with', 'without']) {
  test(`a folder ${settings} settings has the CLI's problems, also after a reload`, async ({ editor, page }, info) => {
    const folder = info.outputPath('acme');
    await cp('examples/acme', folder, {
      recursive: true,
      filter: (path) => settings === 'with' || !path.endsWith('.toml'),
    });
    for (const [path, text] of Object.entries(EXTRAS)) {
      await mkdir(dirname(`${folder}/${path}`), { recursive: true });
      await writeFile(`${folder}/${path}`, text);
    }
    await mkdir(`${folder}/.git`);
    const { files } = JSON.parse(mcpform(['check', '--format', 'json'], { cwd: folder }).stdout);
    const expected = files
      .flatMap(({ path, problems }) =>
        problems.map(({ line, rule, message }) => `${path}:${line} ${rule} ${message.replaceAll('`', '')}`),
      )
      .sort();
    expect(new Set(expected.map((problem) => problem.split(' ')[1])).size).toBeGreaterThan(9);

    await editor.openFolder(folder, {});
    await editor.go('Problems');
    expect(await listed(editor)).toEqual(expected);
    await editor.stored('twice.yaml');
    await page.reload();
    await expect(editor.problems.locator('li').first()).toBeVisible();
    expect(await listed(editor)).toEqual(expected);
  });
}

test('a mistake in an included file marks the agent, leads to that file and is mended there', async ({
  editor,
  page,
}, info) => {
  const includer = agent().replace(/tools:[^]*/, 'tools: [../shared/docs.yaml]\n');
  await editor.openFolder(info.outputPath('team'), {
    'agents/a.yaml': includer,
    'agents/b.yaml': includer,
    'shared/docs.yaml': 'type: mcp_toolset\nmcp_server_name: docs\ndefault_config: { enabled: no }\n',
  });
  await editor.enter();
  await expect(page.getByRole('banner')).toContainText('1 error');
  await expect(page.getByRole('navigation').getByRole('link', { name: /^docs/ }).first()).toContainText('✕');
  expect(await editor.rules()).toEqual(['retyped-scalar']);
  await editor.problems.getByRole('button', { name: /is read as text/ }).click();
  await expect(editor.switcher).toContainText('shared/docs.yaml');
  await editor.press('Write false', editor.problems);
  await expect.poll(() => editor.rules()).toEqual(['no-tools']);
  await editor.press('Undo');
  await expect.poll(() => editor.rules()).toEqual(['retyped-scalar']);
});

test('a coordinator answers for its delegates, and each folder has its own settings', async ({
  editor,
  page,
}, info) => {
  await editor.openFolder(info.outputPath('team'), {
    'mcpform.toml': '[stages.prod]\nenvironment = "environment.yaml"\n',
    'environment.yaml': 'name: E\nconfig: { type: cloud, networking: { type: limited } }\n',
    'agents/a-lead.yaml': `${HEAD}multiagent: { type: coordinator, agents: [./helper.yaml] }\n`,
    'agents/helper.yaml': agent(undefined, '    default_config: { permission_policy: { type: always_allow } }\n'),
    'tests/agent_run.yaml': 'interactions: []\n',
  });
  await editor.enter();
  await expect(editor.notice).toContainText(/Passed over 1 file.*agent_run.yaml/);
  await expect(editor.main).toContainText(
    /1 error to mend.*Shown in stage prod.*Delegateshelper.yamlRuns tools of docs without asking/,
  );
  await editor.open(agent(), 'lone.yaml');
  for (const next of ['team/agents/helper.yaml', 'lone.yaml']) {
    await editor.switcher.click();
    const row = (name) => page.getByRole('dialog').locator('.row', { hasText: name }).first();
    await expect(row('helper.yaml')).toContainText('1 error');
    await expect(row('lone.yaml')).toContainText('Valid');
    await editor.press(next, page.getByRole('dialog'));
  }
});
