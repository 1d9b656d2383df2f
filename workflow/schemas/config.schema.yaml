# A description completes the sentence "... but needs <description>." in error messages.
# Defaults are in src/eigenflow/planning/config.py; docs/configuration.md explains every key.
$schema: "https://json-schema.org/draft/2020-12/schema"
type: object
required: [datasets]
additionalProperties: false
properties:
  datasets:
    description: "a list of data sets, each starting with `- name:`"
    type: array
    minItems: 1
    items: {$ref: "#/$defs/dataset"}

$defs:
  dataset:
    type: object
    required: [name, source]
    additionalProperties: false
    properties:
      name:
        description: "a folder name without slashes, braces, angle brackets or a leading dot"
        type: [string, integer]
        pattern: '^(?!index\.html$)[^\x00-\x1f/\\{}<>.][^\x00-\x1f/\\{}<>]*$'
        maxLength: 200
      source: {$ref: "#/$defs/files"}
      optional: {$ref: "#/$defs/switch"}
      read: {$ref: "#/$defs/read"}
      id: {$ref: "#/$defs/column"}
      labels: {$ref: "#/$defs/columns"}
      metadata:
        type: object
        required: [source]
        additionalProperties: false
        properties:
          source: {$ref: "#/$defs/file"}
          id: {$ref: "#/$defs/column"}
          read: {$ref: "#/$defs/read"}
      target: {$ref: "#/$defs/column"}
      target_type: {enum: [class, number]}
      columns: {$ref: "#/$defs/columns"}
      exclude: {$ref: "#/$defs/columns"}
      pivot:
        type: object
        required: [index, columns, values]
        additionalProperties: false
        properties:
          index: {$ref: "#/$defs/column"}
          columns: {$ref: "#/$defs/column"}
          values: {$ref: "#/$defs/column"}
          fill: {description: "a number", type: number}
      recode:
        description: "a mapping such as {y: 1, n: 0}"
        type: object
        additionalProperties: {description: "a number, or null for missing", type: [number, "null"]}
      transpose: {$ref: "#/$defs/switch"}
      where: {description: "a condition such as height >= 40", type: string}
      derive:
        description: "a mapping such as {feet: inches / 12}"
        type: object
        additionalProperties: {description: "an expression as text", type: string}
      transform: {enum: [log, log1p]}
      missing: {enum: [error, drop_rows, mean, iterative]}
      missing_rank: {description: "a count from 1 to 50", type: integer, minimum: 1, maximum: 50}
      scale: {$ref: "#/$defs/switch"}
      components:
        description: "a count, a fraction between 0 and 1, `all` or `auto`"
        anyOf:
          - {type: integer, minimum: 1}
          - {type: number, exclusiveMinimum: 0, maximum: 1}
          - {enum: [all, auto]}
      whiten: {$ref: "#/$defs/switch"}
      project: {$ref: "#/$defs/files"}
      image:
        description: "[height, width]"
        type: array
        items: {type: integer, minimum: 1}
        minItems: 2
        maxItems: 2
      outlier_level: {$ref: "#/$defs/share"}
      near_r2: {description: "a number from 0.5 to 1", type: number, minimum: 0.5, maximum: 1}
      selection:
        type: object
        additionalProperties: false
        properties:
          significance: {$ref: "#/$defs/share"}
          min_share: {description: "a decimal such as 0.001", type: number, minimum: 0, exclusiveMaximum: 1}
      figures:
        type: object
        additionalProperties: false
        properties:
          color_by: {$ref: "#/$defs/columns"}
          colors:
            type: object
            additionalProperties: {description: 'a colour name, or "#rrggbb" in quotes', type: string}
          pairs:
            type: array
            items:
              description: "a list of pairs, such as [[height, weight]]"
              type: array
              items: {$ref: "#/$defs/column"}
              minItems: 2
              maxItems: 2
      scores_csv: {$ref: "#/$defs/switch"}

  switch: {description: "true or false", type: boolean}
  share:
    description: "a decimal between 0 and 1, such as 0.01"
    type: number
    exclusiveMinimum: 0
    exclusiveMaximum: 1
  column:
    description: "a column name (in quotes if it reads as yes, no or a date)"
    type: [string, number]
  columns:
    if: {type: array}
    then: {items: {$ref: "#/$defs/column"}, uniqueItems: true}
    else: {$ref: "#/$defs/column"}
  files:
    if: {type: array}
    then: {items: {$ref: "#/$defs/file"}}
    else: {$ref: "#/$defs/file"}
  file:
    description: "a path, a pattern, {path: ...} or {url: ..., sha256: ...}"
    type: [string, object]
    minLength: 1
    additionalProperties: false
    properties:
      path: {type: string}
      url:
        description: "an http or https address, or a list of them"
        type: [string, array]
        pattern: "^https?://"
        minItems: 1
        items: {type: string, pattern: "^https?://"}
      sha256: {description: "64 hexadecimal digits", type: string, pattern: "^[0-9a-fA-F]{64}$"}
      idx_labels: {$ref: "#/$defs/file"}
      read: {$ref: "#/$defs/read"}
    if: {required: [url]}
    then: {required: [sha256]}
    else: {required: [path]}
    dependentRequired: {sha256: [url]}
  read:
    type: object
    additionalProperties: false
    properties:
      format: {enum: [text, parquet, excel, npy, idx]}
      separator:
        description: "one character, `tab` or `whitespace`"
        type: string
        pattern: '^([\t !#-~]|tab|\\t|whitespace)$'
      decimal: {enum: [".", ","]}
      encoding: {type: string}
      header: {$ref: "#/$defs/switch"}
      column_names: {type: array, minItems: 1, items: {$ref: "#/$defs/column"}}
      skip_rows: {type: integer, minimum: 0}
      sheet: {type: [string, integer]}
