-- Runs a session of Neovim's LSP client with `kasmstar lsp`, and prints each answer as a line.
local function say(what, answer)
  io.stdout:write(what .. ": " .. answer .. "\n")
end

local function session()
  local exit_code
  local client = vim.lsp.start_client({
    cmd = { vim.env.KASMSTAR, "lsp" },
    root_dir = vim.fn.getcwd(),
    flags = { debounce_text_changes = 0 },
    on_exit = function(code) exit_code = code end,
  })
  vim.cmd("edit tests/a.star")
  vim.lsp.buf_attach_client(0, client)
  assert(vim.wait(60000, function() return #vim.diagnostic.get(0) > 0 end), "no diagnostics came")
  local first = vim.diagnostic.get(0)[1]
  say("diagnostic", vim.fn.getline(first.lnum + 1):sub(first.col + 1, first.end_col) .. " " .. first.message)

  local function ask(method, params)
    local answer = assert(vim.lsp.get_client_by_id(client).request_sync(method, params, 60000, 0))
    assert(not answer.err, vim.inspect(answer.err))
    return answer.result
  end
  -- Types a last line, and asks about the place of its "|".
  local function ask_at(method, line)
    vim.fn.setline(3, (line:gsub("|", "")))
    local _, character = vim.str_utfindex(line, line:find("|", 1, true) - 1)
    return ask(method, { textDocument = vim.lsp.util.make_text_document_params(), position = { line = 2, character = character } })
  end

  local completion = ask_at("textDocument/completion", 'print("😀", atspi.set_t|')[1]
  vim.lsp.util.apply_text_edits({ completion.textEdit }, vim.api.nvim_get_current_buf(), "utf-16")
  say("completion", vim.fn.getline(3))
  local help = ask_at("textDocument/signatureHelp", 'pay("a", |')
  local span = help.signatures[1].parameters[help.activeParameter + 1].label
  say("signature", help.signatures[1].label:sub(span[1] + 1, span[2]))
  say("hover", ask_at("textDocument/hover", "p|ay(1)").contents.value:gsub("\n+", " "))
  for _, line in ipairs({ "p|ay(1)", 'save|_as("a")' }) do
    local place = ask_at("textDocument/definition", line)
    say("definition", vim.fn.readfile(vim.uri_to_fname(place.uri))[place.range.start.line + 1])
  end

  vim.fn.setline(3, "pay( 'é😀',tip=1 )")
  assert(vim.wait(60000, function() return #vim.diagnostic.get(0) == 0 end), "the diagnostics were not cleared")
  vim.lsp.util.apply_text_edits(ask("textDocument/formatting", vim.lsp.util.make_formatting_params()), vim.api.nvim_get_current_buf(), "utf-16")
  say("formatted", vim.fn.getline("$"))

  vim.lsp.stop_client(client)
  assert(vim.wait(60000, function() return exit_code ~= nil end), "the server did not exit")
  say("exit", exit_code)
end

local ok, problem = pcall(session)
if not ok then
  say("error", problem)
end
vim.cmd("qall!")
