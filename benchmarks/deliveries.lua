-- For wrk. Its file holds the body's two halves, then a line per delivery: number and signature.
local before, after
local lines, sent = {}, 0

function init(args)
  local read = io.lines(args[1])
  before, after = read(), read()
  for line in read do lines[#lines + 1] = line end
end

function request()
  sent = sent + 1
  local number, signature = lines[sent]:match("(%d+) (.+)")
  return wrk.format("POST", nil, {
    ["Content-Type"] = "application/json",
    ["X-GitHub-Event"] = "issue_comment",
    ["X-GitHub-Delivery"] = number,
    ["X-Hub-Signature-256"] = signature,
  }, before .. number .. after)
end
