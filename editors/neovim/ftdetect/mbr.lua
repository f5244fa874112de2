vim.filetype.add({ extension = { mbr = "mbr" } })
