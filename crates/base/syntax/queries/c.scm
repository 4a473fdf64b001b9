; C++ reads this file after its own.

; Definitions. A function's name may lie below the stars of its result.

(function_definition
  type: (_)? @type
  declarator: [(function_declarator declarator: (identifier) @name) (_ (function_declarator declarator: (identifier) @name))
               (_ (_ (function_declarator declarator: (identifier) @name)))]
  body: (_) @body) @def.function
(declaration
  type: (_) @type
  declarator: [(function_declarator declarator: (identifier) @name) (pointer_declarator (function_declarator declarator: (identifier) @name))
               (pointer_declarator (_ (function_declarator declarator: (identifier) @name)))]) @def.function @implicit
(type_definition type: [(struct_specifier !name body: (_) @body) (union_specifier !name body: (_) @body)] declarator: (type_identifier) @name) @def.class
(type_definition type: (enum_specifier !name body: (_) @body) declarator: (type_identifier) @name) @def.enum
(type_definition
  type: (_) @type
  declarator: [(type_identifier) @name (_ declarator: (type_identifier) @name) (function_declarator declarator: (_ (_ (type_identifier) @name)))]) @def.alias
[(struct_specifier name: (_) @name body: (_) @body) (union_specifier name: (_) @name body: (_) @body)] @def.class
(enum_specifier name: (_) @name body: (_) @body) @def.enum
(enumerator name: (_) @name) @def.variant
(preproc_function_def name: (_) @name value: (_)? @body) @def.macro @variadic
(preproc_def name: (_) @pattern value: (_)) @def.variable
(preproc_include path: (_) @from @pattern @bind.all) @def.import

([(translation_unit (_ (storage_class_specifier) @_class) @private) (preproc_ifdef (_ (storage_class_specifier) @_class) @private)
  (preproc_if (_ (storage_class_specifier) @_class) @private) (preproc_else (_ (storage_class_specifier) @_class) @private)
  (declaration_list (_ (storage_class_specifier) @_class) @private)]
  (#eq? @_class "static"))
(function_declarator declarator: (_) @implicit (#eq? @implicit "main"))
[(declaration) (field_declaration)] @wrapper

; Variables and parameters

(declaration type: (_) @type declarator: [(init_declarator declarator: (_) @pattern value: (_) @value) (function_declarator declarator: (parenthesized_declarator)) @pattern
                                          (identifier) @pattern (pointer_declarator declarator: [(identifier) (array_declarator) (pointer_declarator (identifier))]) @pattern
                                          (array_declarator) @pattern] @def.variable)
(field_declaration type: (_) @type declarator: (_)+ @pattern) @def.variable
(function_declarator declarator: (parenthesized_declarator) parameters: (_ (_)* @def.none))
(abstract_function_declarator parameters: (_ (_)* @def.none))
((parameter_declaration) @def.none (#eq? @def.none "void"))
(parameter_declaration type: (_) @type declarator: (_)? @pattern) @def.parameter
(parameter_list ["..." (variadic_parameter)] @def.parameter @variadic)
[(compound_statement) (for_statement)] @scope

[(identifier) (field_identifier)] @bind.name
[(pointer_declarator declarator: (_) @pattern) (array_declarator declarator: (_) @pattern) (function_declarator declarator: (_) @pattern)
 (parenthesized_declarator (_) @pattern)] @bind.same

; Types and expressions

(type_identifier) @is.type_name
[(struct_specifier name: (_) @name) (union_specifier name: (_) @name) (enum_specifier name: (_) @name)] @is.type_name
(call_expression function: (_) @callee arguments: (_ (_)* @argument)) @is.call
(field_expression argument: (_) @object field: (_) @name) @is.member
[(cast_expression type: (_) @type value: (_) @value) (compound_literal_expression type: (_) @type)] @is.instance
(identifier) @is.name
(null) @is.nothing
[(type_descriptor type: (_) @value) (pointer_expression argument: (_) @value) (subscript_expression argument: (_) @value) (parenthesized_expression (_) @value)
 (conditional_expression consequence: (_) @value alternative: (_) @value)] @is.same
