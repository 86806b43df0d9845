-- Follows pulse.lua. Appends to many rooms' logs. KEYS: each append's heads and log. The rest of ARGV: this node,
-- the appends as msgpack, and perhaps "beat", or "hold" if nobody may hear of them until replicas have them.
-- Returns, as msgpack, a stamp or false for each. News that was held back follows it: channels and messages.
local keys, node, appends, mode = KEYS, ARGV[2], cmsgpack.unpack(ARGV[3]), ARGV[4]
local outages = mode and beat(mode == 'hold' and math.huge or 0)
local stamps, news = {}, nil

for i = 1, #appends do
    local heads, append = keys[2 * i - 1], appends[i]
    local lane, id = append[2], append[3]
    local head = 'lane:' .. lane
    local was = call('HMGET', heads, head, 'lane:room', 'last', 'followers')
    local n, previous, last_ms = 0, '', now_ms
    if was[3] then n, previous, last_ms = cmsgpack.unpack(was[3]) end
    if (lane == 'all' and previous or was[1] or '') == append[4] and (was[2] or '') == append[5] then
        local at_ms, outage_ms = last_ms > now_ms and last_ms or now_ms, 0
        -- A shorter gap holds no outage, so most appends leave the pulse alone.
        if outages or now_ms - last_ms > 3000 then
            outages = outages or beat(100)
            for j = #outages, 1, -1 do
                if outages[j][2] <= last_ms then break end
                outage_ms = outage_ms + outages[j][2] - math.max(outages[j][1], last_ms)
            end
        end
        n = n + 1
        -- 0x97 begins a msgpack array of seven. Redis would print a number as a float, which is slower.
        local entry = '\151' .. pack(n, previous, at_ms, id, lane, append[6], outage_ms)
        call('XADD', keys[2 * i], string.format('%d', n), 'entry', entry)
        if lane == 'all' then
            call('XTRIM', keys[2 * i], 'MAXLEN', '1')
            for _, field in ipairs(call('HKEYS', heads)) do
                if field:sub(1, 5) == 'lane:' then call('HDEL', heads, field) end
            end
            head = 'lane:room'
        end
        call('HSET', heads, head, id, 'last', pack(n, id, at_ms))
        if head == 'lane:room' then
            call('PEXPIRE', heads, '$LOG_TTL_MS')
            call('PEXPIRE', keys[2 * i], '$LOG_TTL_MS')
        end
        local followers = was[4]
        if followers and followers ~= node then
            news = news or {}
            local event = '\146' .. pack(append[1]) .. entry
            for follower in followers:gmatch('%S+') do
                if follower ~= node then
                    local published = news[follower] or {}
                    news[follower], published[#published + 1] = published, event
                end
            end
        end
        stamps[i] = {n, previous, at_ms, outage_ms}
    else
        stamps[i] = false
    end
end

local reply = pack(stamps)
if not news then return reply end
local held = {reply}
for follower, published in pairs(news) do
    -- 0xdc begins an array with a count of two bytes, and each event, 0x92, is an array of two.
    local message = struct.pack('>BI2', 0xdc, #published) .. table.concat(published)
    if mode == 'hold' then
        held[#held + 1], held[#held + 2] = '$NODE_CHANNEL' .. follower, message
    else
        call('PUBLISH', '$NODE_CHANNEL' .. follower, message)
    end
end
return mode == 'hold' and held or reply
