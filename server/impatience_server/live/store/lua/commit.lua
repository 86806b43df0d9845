-- Changes one bucket if every expectation holds. ARGV[1]: the changes as msgpack. KEYS: the key of each.
local changes = cmsgpack.unpack(ARGV[1])
for i, change in ipairs(changes) do
    if change[1] == 'expect' and redis.call('GET', KEYS[i]) ~= (change[3] or false) then return 0 end
end
for i, change in ipairs(changes) do
    local kind, key = change[1], KEYS[i]
    if kind == 'put' and change[4] > 0 then
        redis.call('SET', key, change[3], 'PX', change[4])
    elseif kind == 'put' then
        redis.call('SET', key, change[3])
    elseif kind == 'delete' then
        redis.call('DEL', key)
    elseif kind == 'rank' then
        redis.call('ZADD', key, change[4], change[3])
    elseif kind == 'unrank' then
        redis.call('ZREM', key, change[3])
    end
end
return 1
