; Definitions

(package_declaration [(identifier) (scoped_identifier)] @name) @def.package
(class_declaration name: (_) @name superclass: (_ (_) @base)? interfaces: (_ (_ (_)* @base))? body: (_) @body) @def.class
(record_declaration name: (_) @name interfaces: (_ (_ (_)* @base))? body: (_) @body) @def.class
[(interface_declaration name: (_) @name (extends_interfaces (_ (_)* @base))? body: (_) @body)
 (annotation_type_declaration name: (_) @name body: (_) @body)] @def.interface
(enum_declaration name: (_) @name interfaces: (_ (_ (_)* @base))? body: (_) @body) @def.enum
(enum_constant name: (_) @name body: (_)? @body) @def.variant
(object_creation_expression type: (_) @base (class_body) @body @def.class)
(method_declaration type: (_) @type name: (_) @name body: (_)? @body) @def.function
[(constructor_declaration name: (_) @name body: (_) @body) (compact_constructor_declaration name: (_) @name body: (_) @body)] @def.constructor
(record_declaration parameters: (_ (formal_parameter type: (_) @type name: (_) @name) @def.function @getter @implicit))
(type_parameter (type_identifier) @name (type_bound (_)* @type)?) @def.type_parameter
(lambda_expression body: [(block) (_) @value] @body) @is.lambda
(return_statement (_) @value) @def.return

[(field_declaration) (constant_declaration)] @wrapper
(interface_body [(_ (modifiers "private")) @private (_) @public])
[(class_declaration (modifiers "public")) (record_declaration (modifiers "public")) (interface_declaration (modifiers "public"))
 (annotation_type_declaration (modifiers "public")) (enum_declaration (modifiers "public")) (method_declaration (modifiers "public"))
 (constructor_declaration (modifiers "public")) (field_declaration (modifiers "public"))] @public
[(class_body [(_ (modifiers "private")) @private (_ (modifiers "protected")) @protected])
 (enum_body_declarations [(_ (modifiers "private")) @private (_ (modifiers "protected")) @protected])]
[(class_declaration) (record_declaration) (interface_declaration) (annotation_type_declaration) (enum_declaration) (method_declaration)
 (constructor_declaration) (field_declaration)] @internal
(method_declaration (modifiers "static")) @static
(method_declaration name: (_) @implicit (#eq? @implicit "main"))
(method_declaration (modifiers (_ name: (_) @_name)) (#eq? @_name "Override")) @implicit
(method_declaration (modifiers (_ name: (_) @_name)) (#suffix? @_name "Test" "TestFactory")) @test
([(method_declaration (modifiers (_ name: (_) @_name))) (class_declaration (modifiers (_ name: (_) @_name)))] @decorated
  (#not-suffix? @_name "Test" "TestFactory" "Override" "Deprecated" "SuppressWarnings" "Nullable" "NonNull" "NotNull" "SafeVarargs"))

; Imports

(import_declaration (_) @key (asterisk) @pattern @bind.all) @def.import
(import_declaration (_) @pattern @bind.member) @def.import

; Variables and parameters

[(field_declaration type: (_) @type declarator: (_ name: (_) @pattern value: (_)? @value) @def.variable)
 (constant_declaration type: (_) @type declarator: (_ name: (_) @pattern value: (_)? @value) @def.variable)
 (local_variable_declaration type: (_) @type declarator: (_ name: (_) @pattern value: (_)? @value) @def.variable)]
(formal_parameter type: (_) @type name: (_) @pattern) @def.parameter
((spread_parameter (_) @argument . (variable_declarator name: (_) @pattern)) @type @is.builtin @def.parameter @variadic (#name! "List"))
[(lambda_expression parameters: (identifier) @pattern @def.parameter) (inferred_parameters (_) @pattern @def.parameter)]
(enhanced_for_statement type: (_) @type name: (_) @pattern @def.variable value: (_) @value (#through! @value "iterator()" "next()"))
[(resource type: (_) @type name: (_) @pattern value: (_) @value) (catch_formal_parameter (catch_type) @type name: (_) @pattern)
 (instanceof_expression right: (_) @type name: (_) @pattern) (type_pattern . (_) @type (identifier) @pattern)
 (record_pattern_component . (_) @type (identifier) @pattern)] @def.variable
[(block) (for_statement) (enhanced_for_statement) (catch_clause) (try_with_resources_statement) (switch_block) (switch_rule)] @scope
(identifier) @bind.name

; Types

((type_identifier) @is.unknown (#eq? @is.unknown "var"))
(type_identifier) @is.type_name
[(scoped_identifier scope: (_) @object name: (_) @name) (scoped_type_identifier . (_) @object (_) @name .)] @is.path
(generic_type . (_) @object (type_arguments (_)* @type_argument)) @is.apply
[(annotated_type (_) @value .) (wildcard (_) @value .) (catch_type (_)* @value)] @is.same
([(array_type element: (_) @argument) (array_creation_expression type: (_) @argument)] @is.builtin (#name! "List"))
([(integral_type) (decimal_integer_literal) (hex_integer_literal) (character_literal) (floating_point_type) (decimal_floating_point_literal)]
  @is.builtin (#name! "Number"))
([(boolean_type) (true) (false)] @is.builtin (#name! "Boolean"))

; Expressions

(method_invocation object: (_)? @object type_arguments: (_ (_)* @type_argument)? name: (_) @name arguments: (_ (_)* @argument)) @is.call
(object_creation_expression type: (_) @callee arguments: (_ (_)* @argument)) @is.call
[(field_access object: (_) @object field: (identifier) @name) (method_reference . (_) @object (identifier) @name .)] @is.member
(field_access object: (_) @type field: (this)) @is.instance
(array_access array: (_) @value (#through! @value "get()")) @is.same
(cast_expression type: (_) @type value: (_) @value) @is.instance
[(element_value_pair key: (_) @is.unknown) (labeled_statement . (_) @is.unknown)]
(identifier) @is.name
(this) @is.this
(super) @is.super
(null_literal) @is.nothing
[(parenthesized_expression (_) @value) (ternary_expression consequence: (_) @value alternative: (_) @value) (assignment_expression right: (_) @value)] @is.same
([(string_literal) (binary_expression left: (string_literal))] @is.builtin (#name! "String"))
