-- Uses Neovim as a person would. An error here fails the test.
local function wait(what, condition)
  assert(vim.wait(120000, condition, 10), 'still waiting for ' .. what)
end

local function errors(buffer)
  return vim.diagnostic.get(buffer, { severity = vim.diagnostic.severity.ERROR })
end

vim.cmd.edit('shared/toolset.yaml')
wait('a problem', function() return #errors(0) > 0 end)
local problem = errors(0)[1]
assert(vim.api.nvim_buf_get_text(0, problem.lnum, problem.col, problem.end_lnum, problem.end_col, {})[1] == 'no')

vim.api.nvim_win_set_cursor(0, { problem.lnum + 1, problem.col })
vim.lsp.buf.code_action({ apply = true, filter = function(action) return action.isPreferred end })
wait('the fix', function() return #errors(0) == 0 end)

vim.fn.search('docs')
vim.lsp.buf.rename('wiki')
wait('the rename', function() return vim.fn.search('wiki', 'n') > 0 end)
vim.cmd.wall()
