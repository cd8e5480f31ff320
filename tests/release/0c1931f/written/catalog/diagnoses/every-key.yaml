format: 1
signatures:
  no-apples:
    pattern: out of apples
    cause: the basket is empty
    fix: pick some more
    example: error, out of apples
    source: the recipe every-key
    vague: false
