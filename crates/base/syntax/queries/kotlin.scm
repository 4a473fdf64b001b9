; Definitions

(package_header (_) @name) @def.package
(class_declaration "interface" name: (_) @name (delegation_specifiers (_)* @base)? (class_body)? @body) @def.interface
(class_declaration name: (_) @name (delegation_specifiers (_)* @base)? (enum_class_body) @body) @def.enum
(class_declaration name: (_) @name (delegation_specifiers (_)* @base)? (class_body)? @body) @def.class
(object_declaration name: (_) @name (delegation_specifiers (_)* @base)? (class_body)? @body) @def.class @static
(object_literal (delegation_specifiers (_)* @base)? (class_body) @body) @def.class
(companion_object (class_body (_)* @static))
(enum_entry (identifier) @name (class_body)? @body) @def.variant
(type_alias type: (_) @name (_) @type .) @def.alias
(type_parameter (identifier) @name [(user_type) (nullable_type)]? @type) @def.type_parameter
(function_declaration
  [(user_type) (nullable_type)]? @owner
  name: (_) @name
  [(user_type) (nullable_type) (function_type)]? @type
  (function_body [(block) (_) @value])? @body) @def.function
((secondary_constructor (block)? @body) @def.constructor (#name! "constructor"))
(lambda_literal "{" @body (_)? @value .) @is.lambda
; In these blocks `this` is another object.
(call_expression . (navigation_expression . (_) @owner (identifier) @_name .) (annotated_lambda) @body @def.extension (#any-of? @_name "apply" "run"))
(call_expression . (call_expression . (identifier) @_name (value_arguments . (_) @owner)) (annotated_lambda) @body @def.extension (#eq? @_name "with"))
(anonymous_function (function_body) @body) @is.lambda

[(source_file [(_ (modifiers (visibility_modifier "private"))) @private (_ (modifiers (visibility_modifier "internal"))) @internal])
 (class_body [(_ (modifiers (visibility_modifier "private"))) @private (_ (modifiers (visibility_modifier "internal"))) @internal
              (_ (modifiers (visibility_modifier "protected"))) @protected])
 (enum_class_body [(_ (modifiers (visibility_modifier "private"))) @private (_ (modifiers (visibility_modifier "internal"))) @internal])
 (class_parameters [(_ (modifiers (visibility_modifier "private"))) @private (_ (modifiers (visibility_modifier "internal"))) @internal
                    (_ (modifiers (visibility_modifier "protected"))) @protected])]
(function_declaration name: (_) @implicit (#eq? @implicit "main"))
(function_declaration (modifiers (_) @_modifier) (#any-of? @_modifier "override" "operator")) @implicit
(function_declaration (modifiers (annotation) @_name) (#suffix? @_name "Test")) @test
([(function_declaration (modifiers (annotation) @_name)) (class_declaration (modifiers (annotation) @_name))] @decorated
  (#not-suffix? @_name "Test") (#not-prefix? @_name "@Jvm" "@Suppress" "@Deprecated" "@Throws" "@OptIn"))

; Imports

(import (qualified_identifier) @key "*" @pattern @bind.all) @def.import
(import (qualified_identifier) @value (identifier) @pattern) @def.import
(import (qualified_identifier) @pattern @bind.member) @def.import

; Variables and parameters

(class_parameter ["val" "var"]) @property
(class_parameter (identifier) @pattern . (_) @type (_)? @value) @def.parameter
(function_value_parameters (parameter) @optional . "=")
(function_value_parameters (parameter_modifiers) @_modifier . (parameter) @variadic (#eq? @_modifier "vararg"))
(parameter (identifier) @pattern . (_) @type) @def.parameter
(function_type_parameters [(parameter) (_) @type @def.parameter])
(lambda_literal "{" @def.none (lambda_parameters [(variable_declaration (identifier) @pattern (_)? @type) (_) @pattern] @def.parameter))
(lambda_literal "{" @def.parameter @optional (#name! "it"))
(property_declaration (variable_declaration (identifier) @pattern (_)? @type) "=" . (_) @value) @def.variable
(property_declaration (variable_declaration (identifier) @pattern (_)? @type) (property_delegate (_) @value)?) @def.variable
(property_declaration (multi_variable_declaration) @pattern (_) @value .) @def.variable
(for_statement [(variable_declaration) (multi_variable_declaration)] @pattern @def.variable . (_) @value (#through! @value "iterator()" "next()"))
(catch_block (identifier) @pattern @def.variable . (_) @type)
(when_subject (variable_declaration) @pattern (_) @value) @def.variable
(if_expression condition: (is_expression left: (identifier) @pattern "is" right: (_) @type) @def.narrowing . (_) @within)
(when_expression (when_subject . (identifier) @pattern) (when_entry . condition: (type_test "is" (_) @type) @def.narrowing . (_) @within .))
[(block) (for_statement) (catch_block) (when_expression) (getter) (setter)] @scope

(identifier) @bind.name
(variable_declaration (identifier) @name) @bind.name
(multi_variable_declaration (_)* @pattern) @bind.tuple

; Types

(qualified_identifier (identifier)+ @object @name) @is.path
(user_type (identifier) @object . (type_arguments (_)* @type_argument) .) @is.apply
(user_type (identifier)+ @object @name) @is.path
[(nullable_type (_) @value .) (parenthesized_type (_) @value) (type_projection (_) @value .) (delegation_specifier (_) @value .)
 (constructor_invocation . (_) @value) (explicit_delegation . (_) @value)] @is.same
(function_type (_) @type .) @is.lambda

; Expressions

(call_expression
  . (call_expression . (_) @callee (type_arguments (_)* @type_argument)? (value_arguments (_)* @argument) .) @is.none
  . (annotated_lambda) @argument) @is.call
(call_expression . (_) @callee (type_arguments (_)* @type_argument)? (value_arguments (_)* @argument)? (annotated_lambda)? @argument) @is.call
(infix_expression . (_) @object . (identifier) @name . (_) @argument) @is.call
[(navigation_expression . (_) @object (identifier) @name .) (callable_reference . (_) @object (identifier) @name .)] @is.member
(index_expression . (_) @value (#through! @value "get()")) @is.same
(as_expression left: (_) @value right: (_) @type) @is.instance
(value_argument . (identifier) @is.unknown . (_))
(identifier) @is.name
(this_expression) @is.this
(super_expression) @is.super
(binary_expression left: (_) @value "?:" right: (_) @value) @is.same
[(value_argument (_) @value .) (annotated_lambda (lambda_literal) @value) (parenthesized_expression (_) @value) (unary_expression argument: (_) @value "!!")
 (if_expression condition: (_) (_)* @value) (block (_) @value .) (when_expression (when_entry (_) @value .)*)] @is.same
([(string_literal) (multiline_string_literal)] @is.builtin (#name! "String"))
((number_literal) @is.builtin (#name! "Int"))
