; What TypeScript adds to javascript.scm.

; Definitions

([(class_declaration name: (_) @name (class_heritage (extends_clause)? @base (implements_clause (_)* @base)?)? body: (_) @body)
  (abstract_class_declaration name: (_) @name (class_heritage (extends_clause)? @base (implements_clause (_)* @base)?)? body: (_) @body)]
  @def.class)
(extends_clause value: (_) @object type_arguments: (_ (_)* @type_argument)) @is.apply
(extends_clause value: (_) @value) @is.same
(interface_declaration name: (_) @name (extends_type_clause (_)* @base)? body: (_) @body) @def.interface
(type_alias_declaration name: (_) @name value: (_) @type) @def.alias
(enum_declaration name: (_) @name body: (_) @body) @def.enum
(enum_body [(property_identifier) @name (enum_assignment name: (_) @name)] @def.variant)
[(internal_module name: (_) @name body: (_) @body) (module name: (_) @name body: (_) @body)] @def.namespace
(type_parameter name: (_) @name constraint: (_ (_) @type)?) @def.type_parameter

(function_signature name: (_) @name return_type: (_)? @type) @def.function @overload
(method_signature name: (_) @name (#eq? @name "constructor")) @def.constructor @overload
[(method_signature name: (_) @name return_type: (_)? @type) (abstract_method_signature name: (_) @name return_type: (_)? @type)] @def.function @overload
[(method_signature "get") (abstract_method_signature "get")] @getter
([(call_signature return_type: (_)? @type) (construct_signature type: (_)? @type)] @def.function @overload @nameless (#name! "__call__"))
((index_signature type: (_) @type) @def.function @nameless (#name! "__getitem__"))
[(public_field_definition name: (_) @pattern type: (_)? @type value: (_)? @value) (property_signature name: (_) @pattern type: (_)? @type)] @def.variable
[(public_field_definition "static") (method_signature "static")] @static
(method_definition (override_modifier)) @implicit
(class_body (decorator) . (method_definition) @decorated)
(public_field_definition name: (private_property_identifier)) @private
[(method_definition (accessibility_modifier "private")) (public_field_definition (accessibility_modifier "private"))
 (required_parameter (accessibility_modifier "private")) (abstract_method_signature (accessibility_modifier "private"))] @private
[(method_definition (accessibility_modifier "protected")) (public_field_definition (accessibility_modifier "protected"))
 (required_parameter (accessibility_modifier "protected")) (abstract_method_signature (accessibility_modifier "protected"))] @protected

(ambient_declaration (statement_block (_)* @implicit)?) @wrapper @implicit
(program [(abstract_class_declaration) (interface_declaration) (type_alias_declaration) (enum_declaration) (function_signature)] @private)
(export_statement "default" (abstract_class_declaration name: (_) @value) (#name! "default")) @def.export
(import_statement (import_require_clause (identifier) @pattern source: (_) @from)) @def.import
(import_alias . (_) @pattern (_) @value) @def.import

; Parameters. Fields are declared, so an assignment to `this` adds none.

(required_parameter pattern: (this) @pattern @bind.name type: (_) @type) @def.parameter @receiver
(required_parameter pattern: (rest_pattern)) @variadic
(optional_parameter) @optional
[(required_parameter [(accessibility_modifier) "readonly"]) (optional_parameter [(accessibility_modifier) "readonly"])] @property
(tuple_type [(required_parameter type: (_) @value) (optional_parameter type: (_) @value)] @is.same @def.none)
[(required_parameter pattern: (_) @pattern type: (_)? @type value: (_)? @value)
 (optional_parameter pattern: (_) @pattern type: (_)? @type value: (_)? @value)] @def.parameter
(assignment_expression left: (member_expression object: (this))) @def.none

; Types

(type_identifier) @is.type_name
[(nested_type_identifier module: (_) @object name: (_) @name) (nested_identifier object: (_) @object property: (_) @name)] @is.path
((generic_type name: (_) @_name type_arguments: (_ (_) @value)) @is.same (#eq? @_name "ReturnType") (#through! @value "__call__()"))
(generic_type name: (_) @object type_arguments: (_ (_)* @type_argument)) @is.apply
[(type_annotation (_) @value) (opting_type_annotation (_) @value) (type_predicate_annotation (_) @value) (parenthesized_type (_) @value)
 (readonly_type (_) @value) (optional_type (_) @value) (union_type (_)* @value) (intersection_type (_)* @value)
 (conditional_type consequence: (_) @value alternative: (_) @value)] @is.same
((array_type (_) @argument) @is.builtin (#name! "Array"))
((type_predicate type: (_) @argument) @is.builtin (#name! "Guard"))
(tuple_type (_)* @value) @is.tuple
(lookup_type . (_) @object (literal_type (string) @name)) @is.member
(lookup_type . (_) @object (_) @argument) @is.apply
(type_query (_) @value) @is.type_of
[(function_type return_type: (_) @type) (constructor_type type: (_) @type)] @is.lambda
(object_type) @is.record
(this_type) @is.this_type
((predefined_type) @is.builtin (#not-any-of? @is.builtin "any" "unknown" "object" "never" "void"))

; Expressions

(as_expression . (_) @value . (_) @type) @is.instance
(type_assertion (type_arguments (_) @type) (_) @value) @is.instance
[(as_expression . (_) @value) (non_null_expression (_) @value) (satisfies_expression . (_) @value)] @is.same
(instantiation_expression . (_) @object type_arguments: (_ (_)* @type_argument)) @is.apply
