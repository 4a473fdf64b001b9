; Definitions

(package_clause name: (_) @name body: (_)? @body) @def.package
(package_object name: (_) @name body: (_) @body) @def.package
(class_definition name: (_) @name extend: (_ type: (_)* @base)? body: (_)? @body) @def.class
(object_definition name: (_) @name extend: (_ type: (_)* @base)? body: (_)? @body) @def.class @static
(trait_definition name: (_) @name extend: (_ type: (_)* @base)? body: (_)? @body) @def.interface
(enum_definition name: (_) @name extend: (_ type: (_)* @base)? body: (_) @body) @def.enum
[(simple_enum_case name: (_) @name) (full_enum_case name: (_) @name)] @def.variant
(instance_expression . (_) @base (template_body) @body @def.class)
(extension_definition parameters: (_ . (parameter type: (_) @owner))) @def.extension
(type_definition name: (_) @name type: (_)? @type) @def.alias
(type_parameters [(identifier) @name (covariant_type_parameter name: (_) @name) (contravariant_type_parameter name: (_) @name)] @def.type_parameter
  . (upper_bound type: (_) @type)?)
[(function_definition name: (_) @name return_type: (_)? @type body: (_) @value @body) (function_declaration name: (_) @name return_type: (_)? @type)] @def.function
[(function_definition (parameters)) (function_declaration (parameters)) (function_definition) @getter (function_declaration) @getter]
(lambda_expression "=>" @body (_)? @value .) @is.lambda

([(compilation_unit [(_ (modifiers (access_modifier (access_qualifier)))) @internal (_ (modifiers (access_modifier "private"))) @internal])
  (template_body [(_ (modifiers (access_modifier (access_qualifier)))) @internal (_ (modifiers (access_modifier "private"))) @private
                  (_ (modifiers (access_modifier "protected"))) @protected])
  (class_parameters [(_ (modifiers (access_modifier "private"))) @private (_ (modifiers (access_modifier "protected"))) @protected])])
(function_definition name: (_) @implicit (#any-of? @implicit "main" "apply" "unapply"))
[(function_definition (modifiers ["override" "implicit"])) (class_definition (modifiers "implicit"))] @implicit
(function_definition (annotation name: (_) @_name) (#eq? @_name "Test")) @test
(function_definition (annotation name: (_) @_name) (#not-any-of? @_name "Test" "tailrec" "inline" "deprecated")) @decorated
(call_expression function: (call_expression function: (identifier) @_runner arguments: (_ . (string) @name)) arguments: (block) @body @def.function @test @titled
  (#any-of? @_runner "test" "it"))

; Imports

(import_declaration path: (identifier)+ @key (namespace_wildcard) @pattern @bind.all) @def.import
(import_declaration path: (identifier)+ @value [(namespace_selectors) (as_renamed_identifier)] @pattern) @def.import
(import_declaration path: (identifier)+ @key) @pattern @bind.member @def.import
(namespace_selectors [(identifier) @bind.member (namespace_wildcard) @bind.all (_)]* @pattern) @bind.same
[(arrow_renamed_identifier alias: (_) @bind.name) (as_renamed_identifier alias: (_) @bind.name)]
[(arrow_renamed_identifier name: (_) @key alias: (_) @pattern) (as_renamed_identifier name: (_) @key alias: (_) @pattern)] @bind.member

; Variables and parameters

[(class_parameter ["val" "var"]) @property (class_definition "case" class_parameters: (_ (_)* @property))]
[(class_parameter name: (_) @pattern type: (_) @type default_value: (_)? @value) (parameter name: (_) @pattern type: (_) @type default_value: (_)? @value)
 (binding name: (_) @pattern type: (_)? @type)] @def.parameter
(parameter type: (repeated_parameter_type)) @variadic
(lambda_expression parameters: (identifier) @pattern @def.parameter)
(parameter_types (_) @type @def.parameter)
[(val_definition pattern: (_) @pattern type: (_)? @type value: (_) @value) (var_definition pattern: (_) @pattern type: (_)? @type value: (_) @value)
 (val_declaration name: (_)+ @pattern type: (_) @type) (var_declaration name: (_)+ @pattern type: (_) @type)] @def.variable
(enumerator . (_) @pattern "<-" (_) @value (#through! @value "head")) @def.variable
(enumerator . (_) @pattern "=" (_) @value) @def.variable
(match_expression value: (_) @value body: (_ (case_clause pattern: (_) @pattern @def.variable)))
(case_clause pattern: (_) @pattern @def.variable)
[(block) (indented_block) (case_clause) (for_expression)] @scope

[(val_definition pattern: (identifier) @bind.name) (val_declaration name: (_)+ @bind.name)]
((identifier) @bind.name (#not-capitalized? @bind.name))
(tuple_pattern (_)* @pattern) @bind.tuple
(case_class_pattern type: (_) @type (_)* @pattern) @bind.tuple
[(typed_pattern pattern: (_) @pattern type: (_) @type) (capture_pattern (_)* @pattern)] @bind.same

; Types

(type_identifier) @is.type_name
[(stable_type_identifier . (_) @object (_) @name .) (stable_identifier . (_) @object (_) @name .)] @is.path
[(generic_type type: (_) @object type_arguments: (_ (_)* @type_argument)) (generic_function function: (_) @object type_arguments: (_ (_)* @type_argument))] @is.apply
[(compound_type (_)* @value) (lazy_parameter_type type: (_) @value) (annotated_type . (_) @value)] @is.same
[(tuple_type (_)* @value) (tuple_expression (_)* @value)] @is.tuple
(function_type return_type: (_) @type) @is.lambda

; Expressions

(call_expression function: (_) @callee arguments: [(arguments (_)* @argument) (_) @argument]) @is.call
(instance_expression . (_) @callee arguments: (_ (_)* @argument)?) @is.call
(infix_expression left: (_) @object operator: (identifier) @name right: (_) @argument) @is.call
(field_expression value: (_) @object field: (_) @name) @is.member
((identifier) @is.this (#eq? @is.this "this"))
((identifier) @is.super (#eq? @is.super "super"))
(arguments (assignment_expression left: (_) @is.unknown right: (_) @value) @is.same)
(identifier) @is.name
[(block (_) @value .) (indented_block (_) @value .) (parenthesized_expression (_) @value) (if_expression consequence: (_) @value alternative: (_)? @value)
 (match_expression body: (_ (case_clause (_) @value .)*))] @is.same
([(string) (interpolated_string_expression)] @is.builtin (#name! "String"))
((integer_literal) @is.builtin (#name! "Int"))
