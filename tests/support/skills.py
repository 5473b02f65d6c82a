def skill(name, description="Use when testing.", body="Do it well.", core=False):
    tier = "metadata: {tier: core}\n" * core
    return f"---\nname: {name}\ndescription: {description}\n{tier}---\n{body}\n"
