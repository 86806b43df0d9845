-- Reads a room's log from entry number ARGV[3] on (or not at all, if that is empty), and who follows it.
-- KEYS: the heads and the log. If a presence entry is given it first becomes the node's; empty, it unfollows.
local heads = KEYS[1]
local room, node, since, own = unpack(ARGV)
if redis.call('EXISTS', heads) == 0 then return {{}, {}} end

local changed = own and own ~= (redis.call('HGET', heads, 'note:' .. node) or '')
if changed and own == '' then
    redis.call('HDEL', heads, 'note:' .. node)
elseif changed then
    redis.call('HSET', heads, 'note:' .. node, own)
end

local followers, owns, entries = {}, {}, {}
local fields = redis.call('HGETALL', heads)
for i = 1, #fields, 2 do
    if fields[i]:sub(1, 5) == 'note:' then
        local follower = fields[i]:sub(6)
        table.insert(followers, follower)
        table.insert(owns, {follower, fields[i + 1]})
        if changed and follower ~= node then
            redis.call('PUBLISH', '$NODE_CHANNEL' .. follower, cmsgpack.pack({{room, false}}))
        end
    end
end
if changed then
    redis.call('HSET', heads, 'followers', table.concat(followers, ' '))
    local ttl_ms = #followers > 0 and '$LOG_TTL_MS' or '$DESERTED_TTL_MS'
    for _, key in ipairs(KEYS) do redis.call('PEXPIRE', key, ttl_ms) end
end

if since ~= '' then
    for i, item in ipairs(redis.call('XRANGE', KEYS[2], since, '+')) do entries[i] = item[2][2] end
end
return {entries, owns}
