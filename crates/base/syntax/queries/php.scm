; A variable's name is taken without its dollar, as a property is declared with one and used without.

; Definitions

(namespace_definition name: (_) @name body: (_)? @body) @def.package
[(class_declaration name: (_) @name (base_clause (_)* @base)? (class_interface_clause (_)* @base)? body: (_) @body)
 (anonymous_class (base_clause (_)* @base)? (class_interface_clause (_)* @base)? body: (_) @body)] @def.class
[(interface_declaration name: (_) @name (base_clause (_)* @base)? body: (_) @body) (trait_declaration name: (_) @name body: (_) @body)] @def.interface
(enum_declaration name: (_) @name (class_interface_clause (_)* @base)? body: (_) @body) @def.enum
(enum_case name: (_) @name) @def.variant
(method_declaration name: (_) @name (#eq? @name "__construct") body: (_)? @body) @def.constructor
[(method_declaration name: (_) @name return_type: (_)? @type body: (_)? @body) (function_definition name: (_) @name return_type: (_)? @type body: (_) @body)] @def.function
[(anonymous_function return_type: (_)? @type body: (_) @body) (arrow_function return_type: (_)? @type body: (_) @value @body)] @is.lambda
(use_declaration [(name) (qualified_name)]+ @base) @def.mixin
(return_statement (_) @value) @def.return

[(property_declaration) (const_declaration)] @wrapper
([(declaration_list (_ (visibility_modifier) @_modifier) @private) (enum_declaration_list (_ (visibility_modifier) @_modifier) @private)
  (formal_parameters (_ (visibility_modifier) @_modifier) @private)] (#eq? @_modifier "private"))
([(declaration_list (_ (visibility_modifier) @_modifier) @protected) (formal_parameters (_ (visibility_modifier) @_modifier) @protected)]
  (#eq? @_modifier "protected"))
(method_declaration (static_modifier)) @static
(method_declaration name: (_) @implicit (#prefix? @implicit "__"))
(method_declaration name: (_) @test (#prefix? @test "test"))
(method_declaration attributes: (_) @_attributes (#contains? @_attributes "[Test]")) @test
([(method_declaration attributes: (_) @_attributes) (class_declaration attributes: (_) @_attributes)] @decorated (#not-contains? @_attributes "[Test]" "Override]"))

; Imports

; A `use`, and a name that begins with a backslash, start from the root.
(namespace_use_declaration "use" @from [(namespace_use_clause) (namespace_use_group)]+ @pattern) @def.import
(namespace_use_declaration (namespace_name) @key body: (_ (_)* @pattern) @bind.member)
(namespace_use_clause (qualified_name prefix: (namespace_name (name)+ @object) @is.none (name) @name) @is.path)
(qualified_name . "\" @is.module)
(namespace_use_clause . (_) @key alias: (_)? @pattern) @bind.member

; Variables and parameters

(property_promotion_parameter) @property
[(simple_parameter type: (_)? @type name: (_) @pattern default_value: (_)? @value)
 (property_promotion_parameter type: (_)? @type name: (_) @pattern default_value: (_)? @value)] @def.parameter
(variadic_parameter name: (_) @pattern) @def.parameter @variadic
(property_declaration type: (_)? @type (property_element name: (_) @pattern) @def.variable)
(const_element . (name) @pattern (_) @value) @def.variable
(assignment_expression left: (_) @pattern right: (_) @value) @def.variable
(foreach_statement . (_) . (_) @pattern @def.variable)
(catch_clause type: (_) @type name: (_) @pattern @def.variable)
(if_statement condition: (_ (binary_expression left: (variable_name) @pattern "instanceof" right: (_) @type) @def.narrowing) body: (_) @within)
(compound_statement) @branch

[(name) (variable_name (name) @name)] @bind.name
[(pair (_)* @pattern) (list_literal (_)* @pattern) (by_ref (_) @pattern)] @bind.tuple
(member_access_expression object: (_) @object name: (name) @name) @bind.attribute

; Types and expressions

([(name) (relative_scope)] @is.this_type (#any-of? @is.this_type "self" "static"))
((relative_scope) @is.super (#eq? @is.super "parent"))
((variable_name) @is.this (#eq? @is.this "$this"))
(qualified_name . "\"? @object prefix: (namespace_name (name)+ @object) @is.none (name) @name) @is.path
(namespace_name (name)+ @object @name) @is.path
(qualified_name (name) @name) @is.name
[(named_type (_) @value) (optional_type (_) @value) (union_type (_)* @value) (intersection_type (_)* @value) (type_list (_)* @value)] @is.same
(function_call_expression function: (variable_name) @callee arguments: (_ (_)* @argument) (#through! @callee "__invoke?")) @is.call
[(function_call_expression function: (_) @callee arguments: (_ (_)* @argument))
 (object_creation_expression . [(name) (qualified_name)] @callee (arguments (_)* @argument)?)
 (member_call_expression object: (_) @object name: (name) @name arguments: (_ (_)* @argument))
 (nullsafe_member_call_expression object: (_) @object name: (name) @name arguments: (_ (_)* @argument))
 (scoped_call_expression scope: (_) @object name: (name) @name arguments: (_ (_)* @argument))] @is.call
[(member_access_expression object: (_) @object name: (name) @name) (nullsafe_member_access_expression object: (_) @object name: (name) @name)] @is.member
[(class_constant_access_expression . (_) @object (name) @name .) (scoped_property_access_expression scope: (_) @object name: (variable_name (name) @name) @is.none)] @is.path
(argument name: (_) @is.unknown)
(variable_name (name) @name) @is.name
(name) @is.type_name
(null) @is.nothing
(binary_expression left: (_) @value "??" right: (_) @value) @is.same
[(argument (_) @value .) (parenthesized_expression (_) @value) (clone_expression (_) @value) (assignment_expression right: (_) @value)
 (conditional_expression body: (_) @value alternative: (_) @value) (conditional_expression condition: (_) @value alternative: (_) @value)] @is.same
