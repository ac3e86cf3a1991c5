-- Records in a large hash table, looked up by random string keys.
local count, lookups = 600000, 2000000
local records, keys = {}, {}
for i = 1, count do
  keys[i] = "user" .. i
  records[keys[i]] = {id = i, score = i % 100}
end

local total, random = 0, 1
for _ = 1, lookups do
  random = (random * 1103515245 + 12345) % 2147483648
  total = total + records[keys[random % count + 1]].score
end
print(total)
