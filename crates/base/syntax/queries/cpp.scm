; What C++ adds to c.scm.

; Definitions

(namespace_definition name: (_) @name body: (_) @body) @def.package
(namespace_definition !name body: (_ (_)* @private))
[(class_specifier name: [(type_identifier) @name (_ name: (type_identifier) @name)] (base_class_clause [(access_specifier) (_) @base]*)? body: (_) @body)
 (struct_specifier name: [(type_identifier) @name (_ name: (type_identifier) @name)] (base_class_clause [(access_specifier) (_) @base]*)? body: (_) @body)]
  @def.class
(alias_declaration name: (_) @name type: (_) @type) @def.alias
(template_declaration
  parameters: (_ [(type_parameter_declaration (_) @name) (optional_type_parameter_declaration name: (_) @name)] @def.type_parameter)
  (_) @within .)
(template_parameter_list [(parameter_declaration) (optional_parameter_declaration)] @def.none)
(template_declaration) @wrapper
(lambda_expression body: (_) @body) @is.lambda
(lambda_expression declarator: (_ parameters: (_ (parameter_declaration type: (_) @type declarator: (_)? @pattern) @def.parameter)))
(return_statement (_) @value) @def.return
(friend_declaration (declaration) @def.none)

(function_definition
  declarator: (function_declarator declarator: (_) @_macro parameters: (_ (_) (_) @name .)) body: (_) @body
  (#any-of? @_macro "TEST" "TEST_F" "TEST_P" "TYPED_TEST")) @def.function @test @titled
(field_declaration_list
  [(function_definition !type declarator: (function_declarator declarator: [(identifier) (destructor_name)] @name) body: (_)? @body)
   (declaration !type declarator: (function_declarator declarator: [(identifier) (destructor_name)] @name))] @def.constructor)
(function_definition
  !type
  declarator: (function_declarator declarator: [(qualified_identifier scope: (_) @owner name: [(identifier) (destructor_name)] @name)
                                                (qualified_identifier scope: (_) @owner name: (qualified_identifier scope: (_) @owner name: (_) @name))] @is.none)
  body: (_)? @body) @def.constructor
(function_definition
  type: (_) @type
  declarator: [
    (function_declarator declarator: [
      [(field_identifier) (operator_name)] @name
      (qualified_identifier scope: (_) @owner name: [(qualified_identifier scope: (_) @owner name: (_) @name) @is.none (_) @name]) @is.none])
    (_ (function_declarator declarator: [
      [(field_identifier) (operator_name)] @name
      (qualified_identifier scope: (_) @owner name: [(qualified_identifier scope: (_) @owner name: (_) @name) @is.none (_) @name]) @is.none]))]
  body: (_)? @body) @def.function
[(field_declaration
   type: (_) @type
   declarator: [(function_declarator declarator: [(field_identifier) (operator_name)] @name)
                (_ (function_declarator declarator: [(field_identifier) (operator_name)] @name))])
 (declaration type: (_) @type declarator: (reference_declarator (function_declarator declarator: (identifier) @name)))] @def.function @implicit
; In a function, `Lock lock(mutex);` is a variable.
(compound_statement (declaration type: (_) @type declarator: (function_declarator declarator: (identifier) @pattern parameters: (_ (_)* @def.none))) @def.variable)
(function_declarator declarator: (operator_name) @implicit)
(function_definition declarator: (function_declarator (virtual_specifier))) @implicit

(class_specifier body: (_ "{" @def.none @onward @private))
(field_declaration_list [(access_specifier "public") @public (access_specifier "protected") @protected (access_specifier "private") @private] @def.none @onward)

; Imports

(using_declaration "namespace" (_) @key) @pattern @bind.all @def.import
(using_declaration (_) @pattern @bind.member) @def.import
(namespace_alias_definition name: (_) @pattern @bind.name (_) @value) @def.import

; Variables and parameters

(optional_parameter_declaration type: (_) @type declarator: (_)? @pattern default_value: (_) @value) @def.parameter
(variadic_parameter_declaration) @def.parameter @variadic
(for_range_loop type: (_) @type declarator: (_) @pattern @def.variable right: (_) @value (#through! @value "front()"))
(condition_clause value: (declaration type: (_) @type declarator: (_) @pattern value: (_) @value) @def.variable)
(catch_clause parameters: (_ (_ type: (_) @type declarator: (_) @pattern) @def.variable))
[(for_range_loop) (catch_clause) (if_statement)] @scope
(reference_declarator (_) @pattern) @bind.same
(structured_binding_declarator (_)* @pattern) @bind.tuple

; Types and expressions. The grammar nests a path to the right.

(qualified_identifier
  scope: (_) @object
  name: [(template_type name: (_) @name @object arguments: (_ (_)* @type_argument)) (template_function name: (_) @name @object arguments: (_ (_)* @type_argument))] @is.none)
  @is.apply
(qualified_identifier
  scope: (_) @object
  name: [(qualified_identifier scope: (_) @object name: [(qualified_identifier scope: (_) @object name: (_) @name) @is.none (_ name: (_) @name) @is.none (_) @name]) @is.none
         (_) @name]) @is.path
(qualified_identifier name: (_) @value) @is.same
(nested_namespace_specifier (namespace_identifier)+ @object @name) @is.path
(namespace_identifier) @is.name
((call_expression function: [(template_function name: (_) @_name arguments: (_ . (_) @type)) (_ name: (template_function name: (_) @_name arguments: (_ . (_) @type)))])
  @is.instance (#suffix? @_name "_cast" "make_unique" "make_shared"))
[(template_type name: (_) @object arguments: (_ (_)* @type_argument)) (template_function name: (_) @object arguments: (_ (_)* @type_argument))] @is.apply
(class_specifier name: (type_identifier) @name) @is.type_name
(new_expression type: (_) @callee arguments: (_ (_)* @argument)?) @is.call
(field_expression argument: (_) @object "->" field: [(template_method name: (_) @name) (_) @name] (#through! @object "operator->()?")) @is.member
(field_expression argument: (_) @object field: (template_method name: (_) @name)) @is.member
(pointer_expression "*" argument: (_) @value (#through! @value "operator->()?")) @is.same
(subscript_expression argument: (_) @value (#through! @value "operator[]()?")) @is.same
(this) @is.this
