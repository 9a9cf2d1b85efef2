collector: [head01:9478, "[2001:db8::2]:9478"]
