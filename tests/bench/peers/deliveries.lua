-- For wrk: send the requests in the files given, in turn, and count the replies by status.
local threads, requests, sent = {}, {}, 0
statuses = {}

function setup(thread)
  table.insert(threads, thread)
end

function init(files)
  for _, file in ipairs(files) do
    table.insert(requests, assert(io.open(file, "rb")):read("*a"))
  end
end

function request()
  sent = sent + 1
  return requests[sent % #requests + 1]
end

function response(status)
  statuses[status] = (statuses[status] or 0) + 1
end

function done(summary)
  local errors = summary.errors
  print("seconds=" .. summary.duration / 1e6)
  print("failures=" .. errors.connect + errors.read + errors.write + errors.timeout)
  for status, count in pairs(threads[1]:get("statuses")) do
    print(status .. "=" .. count)
  end
end
