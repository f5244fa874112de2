return {
  cmd = { "mbhmpi", "lsp" },
  filetypes = { "mbr" },
  root_markers = { "pyproject.toml", ".git" },
}
