; Definitions

(package_clause (_) @name) @def.package
(function_declaration name: (_) @name result: (_)? @type body: (_)? @body) @def.function
(method_declaration receiver: (_ (_ type: (_) @owner) @receiver) name: (_) @name result: (_)? @type body: (_)? @body) @def.function
(method_declaration receiver: (_ (_ type: [(generic_type type_arguments: (_ (_ (_) @name) @def.type_parameter))
                                           (pointer_type (generic_type type_arguments: (_ (_ (_) @name) @def.type_parameter)))])))
(method_elem name: (_) @name result: (_)? @type) @def.function
(func_literal result: (_)? @type body: (_) @body) @is.lambda
(type_spec name: (_) @name type: (struct_type (_) @body) @is.none) @def.class
(type_spec name: (_) @name type: (interface_type "{" @body (type_elem)* @base) @is.none) @def.interface
(type_spec name: (_) @name type: (_) @base) @def.class
(type_alias name: (_) @name type: (_) @type) @def.alias
(type_parameter_declaration name: (_) @name @def.type_parameter type: (_) @type)
(field_declaration name: (_)+ @pattern type: (_) @type) @def.variable
(field_declaration
  !name
  type: [(type_identifier) @pattern (qualified_type name: (_) @pattern) (generic_type type: (type_identifier) @pattern)] @base @type @def.variable) @def.mixin
[(type_declaration) (var_declaration) (const_declaration)] @wrapper

([(function_declaration name: (_) @internal) (method_declaration name: (_) @internal) (method_elem name: (_) @internal)
  (type_spec name: (_) @internal) (type_alias name: (_) @internal) (field_declaration name: (_) @internal) (field_declaration !name type: (type_identifier) @internal)
  (var_spec name: (_) @internal) (const_spec name: (_) @internal)]
  (#not-capitalized? @internal))
(function_declaration name: (_) @implicit (#any-of? @implicit "main" "init"))
(function_declaration name: (_) @test parameters: (_) @_parameters (#prefix? @test "Test" "Benchmark" "Fuzz") (#contains? @_parameters "testing."))

; Imports. One without a name is found when its package's name is.

(import_spec name: (package_identifier) @pattern path: (_) @from) @def.import
(import_spec name: (dot) @pattern @bind.all path: (_) @from) @def.import
(import_spec path: (_) @is.module)

; Variables and parameters

[(function_declaration result: (parameter_list (_ name: (_)* @pattern type: (_) @type) @def.variable))
 (method_declaration result: (parameter_list (_ name: (_)* @pattern type: (_) @type) @def.variable))
 (func_literal result: (parameter_list (_ name: (_)* @pattern type: (_) @type) @def.variable))
 (method_elem result: (parameter_list (_) @def.none))
 (function_type result: (parameter_list (_) @def.none))]
(parameter_declaration name: (_)* @pattern type: (_) @type) @def.parameter
((variadic_parameter_declaration name: (_)? @pattern type: (_) @argument) @type @is.builtin @def.parameter @variadic (#name! "slice"))
[(var_spec name: (_)+ @pattern type: (_)? @type value: (_ . (_) @value .)?) (const_spec name: (_)+ @pattern type: (_)? @type value: (_ . (_) @value .)?)] @def.variable
; The second value of a lookup, an assertion or a receive only says whether it worked.
[(short_var_declaration left: (_ . (_) @pattern (_)) right: (_ . [(index_expression) (type_assertion_expression) (unary_expression)] @value .))
 (receive_statement left: (_ . (_) @pattern) right: (_) @value)] @def.variable
(short_var_declaration left: (_) @pattern right: (_) @value) @def.variable
(range_clause left: (_ (_)* @pattern) @bind.tuple)
(range_clause left: (_) @pattern ":=" right: (_) @value (#through! @value "__range__()")) @def.variable
(type_switch_statement alias: (_) @pattern (type_case . type: (_) @type @def.variable . (statement_list)))
(type_switch_statement alias: (_) @pattern @def.variable value: (_) @value)
[(block) (if_statement) (for_statement) (expression_switch_statement) (type_switch_statement) (expression_case) (type_case) (default_case)
 (communication_case)] @scope

([(identifier) (field_identifier) (package_identifier) (type_identifier)] @bind.name (#not-eq? @bind.name "_"))
(expression_list . (_) @pattern .) @bind.same
(expression_list (_)* @pattern) @bind.tuple

; Types

(type_identifier) @is.type_name
(qualified_type package: (_) @object name: (_) @name) @is.path
[(generic_type type: (_) @object type_arguments: (_ (_)* @type_argument)) (type_instantiation_expression type: (_) @object (_)* @type_argument)] @is.apply
[(pointer_type (_) @value) (parenthesized_type (_) @value) (type_elem (_)* @value) (type_constraint (_)* @value)
 (parameter_list . (_ type: (_) @value) .)] @is.same
(parameter_list [(_ name: (_) @_first name: (_) @_second type: (_) @value @value) (_ type: (_) @value)]*) @is.tuple
([(slice_type element: (_) @argument) (array_type element: (_) @argument) (implicit_length_array_type element: (_) @argument)] @is.builtin (#name! "slice"))
((map_type key: (_) @argument value: (_) @argument) @is.builtin (#name! "table"))
((channel_type value: (_) @argument) @is.builtin (#name! "channel"))
(function_type result: (_)? @type) @is.lambda
[(struct_type) (interface_type)] @is.record

; Expressions

((call_expression function: (identifier) @_name arguments: (_ . (_) @type)) @is.instance (#any-of? @_name "make" "new"))
((call_expression function: (identifier) @_name arguments: (_ . (_) @value)) @is.same (#eq? @_name "append"))
(call_expression function: (_) @callee type_arguments: (_ (_)* @type_argument)? arguments: (_ (_)* @argument)) @is.call
(selector_expression operand: (_) @object field: (_) @name) @is.member
(index_expression operand: (_) @object index: (_) @argument) @is.apply
[(composite_literal type: (_) @type) (type_assertion_expression type: (_) @type) (type_conversion_expression type: (_) @type)] @is.instance
(keyed_element key: (_ (identifier) @is.unknown))
(identifier) @is.name
(nil) @is.nothing
(unary_expression "<-" operand: (_) @value (#through! @value "__receive__()")) @is.same
[(unary_expression operand: (_) @value) (parenthesized_expression (_) @value) (slice_expression operand: (_) @value) (expression_list . (_) @value .)] @is.same
(expression_list (_)* @value) @is.tuple
