-- Opens a rule file in Neovim, set up as docs/editors.md says, and prints what the user would see.
vim.opt.runtimepath:append(arg[1])
vim.cmd("runtime! ftdetect/mbr.lua | syntax on")
vim.lsp.enable("mbhmpi")
vim.cmd.edit(arg[2])

assert(vim.wait(20000, function() return #vim.diagnostic.get(0) > 0 end), "no diagnostics came")
local message = vim.diagnostic.get(0)[1].message
vim.lsp.buf.format({ timeout_ms = 20000 })
io.write(vim.json.encode({
  message = message,
  lines = vim.api.nvim_buf_get_lines(0, 0, -1, true),
  highlight = vim.fn.synIDattr(vim.fn.synID(1, 1, 1), "name"),
}))
