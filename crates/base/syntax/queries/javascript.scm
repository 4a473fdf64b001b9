; TypeScript reads this file after its own.

; Definitions

; A constructor function.
((function_declaration
  name: (_) @name
  body: (_ "{" @body (expression_statement (assignment_expression left: (member_expression object: (this)))))) @def.class
  (#capitalized? @name))
[(function_declaration name: (_) @name return_type: (_)? @type body: (_) @body)
 (generator_function_declaration name: (_) @name return_type: (_)? @type body: (_) @body)] @def.function @unbound
(method_definition name: (_) @name (#eq? @name "constructor") body: (_) @body) @def.constructor @unbound
(method_definition name: (_) @name return_type: (_)? @type body: (_) @body) @def.function @unbound
(method_definition name: (computed_property_name)) @implicit
(method_definition "get") @getter
(method_definition "set") @setter @implicit
[(method_definition "static") (field_definition "static")] @static
[(method_definition name: (private_property_identifier)) (field_definition property: (private_property_identifier))] @private
[(method_definition (decorator)) (class_declaration (decorator)) (export_statement (decorator))] @decorated
(class_declaration name: (_) @name (class_heritage (_)* @base)? body: (_) @body) @def.class
(variable_declarator name: (identifier) @name value: (class (class_heritage (_)* @base)? body: (_) @body) @def.none) @def.class
(class name: (_)? @name (class_heritage (_)* @base)? body: (_) @body) @def.class
(field_definition property: (_) @pattern value: (_)? @value) @def.variable
(return_statement (_) @value) @def.return
(arrow_function return_type: (_)? @type body: [(statement_block) (_) @value] @body) @is.lambda
[(function_expression return_type: (_)? @type body: (_) @body) (generator_function body: (_) @body)] @is.lambda @unbound
(function_expression name: (_) @is.unknown)

(object) @is.record
(object (spread_element (_) @base) @def.mixin)
(object (shorthand_property_identifier) @pattern @value @def.export)
(pair key: (_) @pattern value: (_) @value) @def.variable

(call_expression
  function: [(identifier) @_runner (member_expression object: (identifier) @_runner)]
  arguments: (_ . [(string) (template_string)] @name [(arrow_function body: (_) @body) (function_expression body: (_) @body)] @def.function @test @titled)
  (#any-of? @_runner "it" "test" "describe" "suite"))

; `Type.prototype.method = function () {}`
(assignment_expression
  left: (member_expression object: (member_expression object: (_) @owner property: (_) @_prototype) @is.none property: (_) @name) @is.none
  right: (function_expression body: (_) @body) @def.function @unbound
  (#eq? @_prototype "prototype"))

; Imports and exports

(export_statement "default" [(function_declaration name: (_) @value) (class_declaration name: (_) @value)] (#name! "default")) @def.export
(export_statement "default" value: (_) @value (#name! "default")) @def.export
(export_statement (export_clause (_)* @pattern) source: (_) @from) @def.export
(export_statement !source (export_clause (export_specifier name: (_) @value alias: (_) @pattern) @def.export))
(export_statement !source (export_clause (export_specifier name: (_) @value @pattern) @def.export))
(export_statement (namespace_export (_) @pattern) source: (_) @from) @def.export
(export_statement "*" @pattern @bind.all source: (_) @from) @def.export
(import_statement (import_clause (_)* @pattern)? source: (_) @from) @def.import
(import_clause (identifier) @bind.member (#name! "default"))
[(named_imports (_)* @pattern) (namespace_import (_) @pattern)] @bind.same
[(import_specifier name: (_) @key alias: (_)? @pattern) (export_specifier name: (_) @key alias: (_)? @pattern)] @bind.member

((call_expression function: [(identifier) (import)] @_callee arguments: (_ . (string) @name)) @is.module
  (#any-of? @_callee "require" "import"))
(variable_declarator
  name: (_) @pattern
  value: [(call_expression function: (_) @_callee) (member_expression object: (call_expression function: (_) @_callee))
          (await_expression (call_expression function: (_) @_callee))] @value
  (#any-of? @_callee "require" "import")) @def.import
(assignment_expression left: (member_expression) @_target @pattern @bind.all right: (_) @value (#eq? @_target "module.exports")) @def.export
(expression_statement (assignment_expression left: (_) @_target right: (_) @value) (#eq? @_target "module.exports") (#name! "default")) @def.export @public
(assignment_expression
  left: (member_expression object: (_) @_object property: (_) @pattern)
  right: (_) @value
  (#any-of? @_object "exports" "module.exports")) @def.export @hoisted

[(export_statement) (lexical_declaration) (variable_declaration)] @wrapper
(program (export_statement) @public)
(program [(function_declaration) (generator_function_declaration) (class_declaration) (lexical_declaration) (variable_declaration) (import_statement)] @private)

; Variables and parameters

(variable_declaration) @hoisted
(variable_declarator name: (_) @pattern type: (_)? @type value: (_)? @value) @def.variable
(assignment_expression left: (identifier) @pattern right: (_) @value) @def.assignment
(assignment_expression left: (member_expression object: (this)) @pattern right: (_) @value) @def.variable
(for_in_statement left: (_) @pattern @def.variable "of" right: (_) @value (#through! @pattern "__each__()"))
(for_in_statement left: (_) @pattern @def.variable)
(formal_parameters (assignment_pattern left: (_) @pattern right: (_) @value) @def.parameter)
(formal_parameters (rest_pattern) @pattern @def.parameter @variadic)
(formal_parameters [(identifier) (object_pattern) (array_pattern)] @pattern @def.parameter)
(arrow_function parameter: (_) @pattern @def.parameter)
(catch_clause parameter: (_) @pattern @def.variable)
[(statement_block) (for_statement) (for_in_statement) (catch_clause) (switch_body)] @scope
[(statement_block) (switch_case)] @branch

[(identifier) (property_identifier) (private_property_identifier) (shorthand_property_identifier) (string)] @bind.name
(member_expression object: (this) @object property: (_) @name) @bind.attribute
[(object_pattern (_)* @pattern) (rest_pattern (_) @pattern) (assignment_pattern left: (_) @pattern) (object_assignment_pattern left: (_) @pattern)] @bind.same
(array_pattern [(_) @pattern "," @key]*) @bind.tuple
[(shorthand_property_identifier_pattern) (pair_pattern key: (_) @key value: (_) @pattern)] @bind.member

; Narrowing

([(if_statement
    condition: (_ [
      (binary_expression left: (identifier) @pattern "instanceof" right: (_) @type) @def.narrowing
      (call_expression arguments: (_ . (identifier) @pattern .)) @value @def.narrowing])
    consequence: (_) @within)
  (ternary_expression
    condition: [
      (binary_expression left: (identifier) @pattern "instanceof" right: (_) @type) @def.narrowing
      (call_expression arguments: (_ . (identifier) @pattern .)) @value @def.narrowing]
    consequence: (_) @within)
  (if_statement
    condition: (_ (unary_expression "!" argument: [
      (parenthesized_expression (binary_expression left: (identifier) @pattern "instanceof" right: (_) @type))
      (call_expression arguments: (_ . (identifier) @pattern .)) @value]))
    consequence: [(return_statement) (throw_statement) (continue_statement) (statement_block [(return_statement) (throw_statement) (continue_statement)] .)])
    @def.narrowing]
  (#through! @value "__guarded__()"))
([(if_statement condition: (_ (binary_expression [
      (binary_expression left: (identifier) @pattern "instanceof" right: (_) @type) @def.narrowing
      (call_expression arguments: (_ . (identifier) @pattern .)) @value @def.narrowing] "&&")) . consequence: (_) @within)
  (if_statement condition: (_ (binary_expression "&&" [
      (binary_expression left: (identifier) @pattern "instanceof" right: (_) @type) @def.narrowing
      (call_expression arguments: (_ . (identifier) @pattern .)) @value @def.narrowing])) . consequence: (_) @within)]
  (#through! @value "__guarded__()"))
((binary_expression
  left: [
    (binary_expression left: (identifier) @pattern "instanceof" right: (_) @type)
    (call_expression arguments: (_ . (identifier) @pattern .)) @value]
  "&&"
  right: (_) @within) @def.narrowing
  (#through! @value "__guarded__()"))

; Expressions

(call_expression function: (_) @callee type_arguments: (_ (_)* @type_argument)? arguments: (arguments (_)* @argument)?) @is.call
(new_expression constructor: (_) @callee type_arguments: (_ (_)* @type_argument)? arguments: (_ (_)* @argument)?) @is.call
([(jsx_opening_element name: (_) @callee) (jsx_self_closing_element name: (_) @callee)] @is.call (#capitalized? @callee))
[(jsx_opening_element name: (identifier) @_tag @is.unknown) (jsx_self_closing_element name: (identifier) @_tag @is.unknown (#not-capitalized? @_tag))]
(jsx_closing_element) @is.unknown
(member_expression object: (_) @object property: (_) @name) @is.member
(subscript_expression object: (_) @object index: (_) @argument) @is.apply
(subscript_expression index: (number) @is.builtin)
[(identifier) (shorthand_property_identifier)] @is.name
(this) @is.this
(super) @is.super
[(null) (undefined)] @is.nothing
(await_expression (_) @value (#through! @value "__awaited__()?")) @is.same
(spread_element (_) @value (#through! @value "__each__()")) @is.same
(ternary_expression consequence: (_) @value alternative: (_) @value) @is.same
(binary_expression left: (_) @value ["||" "??"] right: (_) @value) @is.same
[(binary_expression "&&" right: (_) @value) (parenthesized_expression . (_) @value) (assignment_expression left: (_) @object right: (_) @value)
 (augmented_assignment_expression left: (_) @value ["||=" "??="] right: (_) @value) (sequence_expression (_) @value .)] @is.same
((array (_)* @value) @is.builtin (#name! "Array"))
([(string) (template_string)] @is.builtin (#name! "string"))
