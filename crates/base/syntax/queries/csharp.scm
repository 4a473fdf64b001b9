; Definitions

[(namespace_declaration name: (_) @name body: (_) @body) (file_scoped_namespace_declaration name: (_) @name)] @def.package
[(class_declaration name: (_) @name (base_list (_)* @base)? body: (_)? @body) (struct_declaration name: (_) @name (base_list (_)* @base)? body: (_)? @body)
 (record_declaration name: (_) @name (base_list (_)* @base)? body: (_)? @body) (delegate_declaration name: (_) @name)] @def.class
(interface_declaration name: (_) @name (base_list (_)* @base)? body: (_)? @body) @def.interface
(enum_declaration name: (_) @name body: (_) @body) @def.enum
(enum_member_declaration name: (_) @name) @def.variant
(method_declaration
  returns: (_) @type name: (_) @name parameters: (_ . (parameter (modifier) @_this type: (_) @owner) @receiver) body: (_) @body
  (#eq? @_this "this")) @def.function
[(method_declaration returns: (_) @type name: (_) @name body: (_)? @body) (local_function_statement type: (_) @type name: (_) @name body: (_)? @body)] @def.function
(constructor_declaration name: (_) @name body: (_)? @body) @def.constructor
((indexer_declaration type: (_) @type [(accessor_list) (arrow_expression_clause)] @body) @def.function @implicit (#name! "__getitem__"))
((operator_declaration type: (_) @type body: (_)? @body) @def.function @implicit (#name! "operator"))
(type_parameter name: (_) @name) @def.type_parameter
(type_parameter_constraints_clause . (identifier) @name (type_parameter_constraint type: (_) @type)*) @def.type_parameter
(lambda_expression body: [(block) (_) @value] @body) @is.lambda
(return_statement (_) @value) @def.return

[(field_declaration) (event_field_declaration) (variable_declaration)] @wrapper
(interface_declaration body: (_ (_) @public))
([(declaration_list (_ (modifier) @_modifier) @public) (compilation_unit (_ (modifier) @_modifier) @public)
  (file_scoped_namespace_declaration (_ (modifier) @_modifier) @public)] (#eq? @_modifier "public"))
(declaration_list (_ (modifier) @_modifier) @protected (#eq? @_modifier "protected"))
(declaration_list (_ (modifier) @_modifier) @internal (#eq? @_modifier "internal"))
(declaration_list (_ (modifier) @_modifier) @private (#eq? @_modifier "private"))
[(class_declaration) (struct_declaration) (record_declaration) (interface_declaration) (enum_declaration) (delegate_declaration)] @internal
[(method_declaration) (constructor_declaration) (field_declaration) (property_declaration) (event_field_declaration)] @private
([(class_declaration (modifier) @_modifier) (struct_declaration (modifier) @_modifier) (record_declaration (modifier) @_modifier)] @partial
  (#eq? @_modifier "partial"))
(method_declaration (modifier) @_modifier (#eq? @_modifier "override")) @implicit
(method_declaration name: (_) @implicit (#eq? @implicit "Main"))
(method_declaration (attribute_list (attribute name: (_) @_name)) (#any-of? @_name "Fact" "Theory" "Test" "TestCase" "TestMethod")) @test
([(method_declaration (attribute_list (attribute name: (_) @_name))) (class_declaration (attribute_list (attribute name: (_) @_name)))] @decorated
  (#not-any-of? @_name "Fact" "Theory" "Test" "TestCase" "TestMethod" "InlineData" "Obsolete" "MethodImpl"))

; Imports. A `global using` is an export to the whole project.

(using_directive name: (_) @pattern (_) @value) @def.import
(using_directive "global" (_) @key) @pattern @bind.all @def.export
(using_directive (_) @key) @pattern @bind.all @def.import

; Variables and parameters

(record_declaration (parameter_list (_)* @property))
(parameter type: (_)? @type name: (_) @pattern (_)? @value) @def.parameter
(parameter_list type: (_) @type name: (_) @pattern @def.parameter @variadic)
(implicit_parameter) @pattern @bind.name @def.parameter
(property_declaration type: (_) @type name: (_) @pattern) @def.variable
(variable_declaration type: (_) @type (variable_declarator name: (_) @pattern (_)? @value) @def.variable)
(foreach_statement type: (_) @type left: (_) @pattern @def.variable right: (_) @value (#through! @value "First()"))
[(declaration_expression type: (_) @type name: (_) @pattern) (declaration_pattern type: (_) @type name: (_) @pattern)
 (recursive_pattern type: (_) @type name: (_) @pattern) (catch_declaration type: (_) @type name: (_) @pattern)] @def.variable
[(block) (for_statement) (foreach_statement) (using_statement) (catch_clause) (switch_section) (switch_expression_arm) (arrow_expression_clause)] @scope
(identifier) @bind.name

; Types

(qualified_name qualifier: (_) @object name: [(identifier) @name (generic_name . (_) @name)]) @is.path
(alias_qualified_name name: (_) @value) @is.same
(generic_name . (_) @object (type_argument_list (_)* @type_argument)) @is.apply
[(nullable_type type: (_) @value) (ref_type type: (_) @value) (tuple_element type: (_) @value) (primary_constructor_base_type type: (_) @value)] @is.same
((array_type type: (_) @argument) @is.builtin (#name! "List"))
[(tuple_type (_)* @value) (tuple_expression (_)* @value)] @is.tuple
([(predefined_type) @_name (string_literal) (interpolated_string_expression)] @is.builtin (#eq? @_name "string") (#name! "String"))
([(predefined_type) @_name (integer_literal) (real_literal)] @is.builtin (#any-of? @_name "int" "long" "double" "decimal") (#name! "Number"))
((predefined_type) @is.builtin (#eq? @is.builtin "object") (#name! "Object"))

; Expressions

(invocation_expression
  function: (member_access_expression expression: [(_) "this" "base"] @object name: (generic_name . (_) @name (type_argument_list (_)* @type_argument)) @is.none) @is.none
  arguments: (_ (_)* @argument)) @is.call
(invocation_expression function: (_) @callee arguments: (_ (_)* @argument)) @is.call
(object_creation_expression type: (_) @callee arguments: (_ (_)* @argument)?) @is.call
[(member_access_expression expression: [(_) "this" "base"] @object name: (_) @name)
 (conditional_access_expression condition: (_) @object (member_binding_expression name: (_) @name))] @is.member
(conditional_access_expression condition: (_) @object (invocation_expression function: (member_binding_expression name: (_) @name) arguments: (_ (_)* @argument)) @is.none) @is.call
(element_access_expression expression: (_) @value (#through! @value "__getitem__()")) @is.same
[(cast_expression type: (_) @type value: (_) @value) (as_expression left: (_) @value right: (_) @type)] @is.instance
[(argument name: (_) @is.unknown) (initializer_expression (assignment_expression left: (identifier) @is.unknown))]
(identifier) @is.name
"this" @is.this
"base" @is.super
(null_literal) @is.nothing
(await_expression (_) @value (#through! @value "Result?")) @is.same
(binary_expression left: (_) @value "??" right: (_) @value) @is.same
[(argument (_) @value .) (parenthesized_expression (_) @value) (postfix_unary_expression (_) @value) (with_expression . (_) @value)
 (conditional_expression consequence: (_) @value alternative: (_) @value)] @is.same
