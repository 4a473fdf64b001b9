; Definitions

(function_definition name: (_) @name (#eq? @name "__init__") body: (_) @body) @def.constructor
(function_definition name: (_) @name return_type: (_)? @type body: (_) @body) @def.function
(class_definition name: (_) @name superclasses: (argument_list (_)* @base)? body: (_) @body) @def.class
(lambda body: (_) @value @body) @is.lambda
(return_statement (_) @value) @def.return
(yield "from" (_) @value) @def.return
((yield (_) @argument) @def.return @value @is.builtin (#name! "Iterator"))
(type_alias_statement left: (type [(identifier) @name (generic_type (identifier) @name)]) right: (_) @type) @def.alias
(type_alias_statement left: (type (generic_type (type_parameter (type (identifier) @name) @def.type_parameter))))
(function_definition type_parameters: (_ (type [(identifier) @name (constrained_type . (_) @name (_) @type)]) @def.type_parameter))
(class_definition type_parameters: (_ (type [(identifier) @name (constrained_type . (_) @name (_) @type)]) @def.type_parameter))

(function_definition name: ((_) @implicit @public (#prefix? @implicit "__") (#suffix? @implicit "__")))
(function_definition name: (_) @private (#prefix? @private "_"))
(class_definition name: (_) @private (#prefix? @private "_"))
(assignment left: [(identifier) @private (attribute attribute: (_) @private)] (#prefix? @private "_") (#not-suffix? @private "__"))
(function_definition name: (_) @test (#prefix? @test "test"))

(decorated_definition) @wrapper
(decorated_definition (decorator [(identifier) @_name (attribute attribute: (_) @_name)]) (#suffix? @_name "property" "Property")) @getter
(decorated_definition (decorator (attribute attribute: (_) @_name)) (#any-of? @_name "setter" "deleter")) @setter @implicit
(decorated_definition (decorator [(identifier) @_name (attribute attribute: (_) @_name)]) (#eq? @_name "overload")) @overload
(decorated_definition (decorator [(call function: (_) @_name) (_) @_name]) (#suffix? @_name "fixture")) @fixture
(decorated_definition (decorator (identifier) @_name) (#eq? @_name "staticmethod")) @static
(decorated_definition (decorator (identifier) @_name) (#any-of? @_name "classmethod" "classproperty")) @classwide
(decorated_definition
  (decorator (_) @_name)
  (#not-any-of? @_name "staticmethod" "classmethod" "property" "cached_property" "abstractmethod" "dataclass")) @decorated

; Parameters

(parameters . [(identifier) (typed_parameter . (identifier) @_name)] @receiver (#eq? @_name "self"))
(parameters (identifier) @pattern @def.parameter)
(lambda_parameters (identifier) @pattern @def.parameter)
(parameters [(list_splat_pattern (_) @pattern) (dictionary_splat_pattern (_) @pattern)] @def.parameter @variadic)
(typed_parameter . (list_splat_pattern (_) @pattern) @is.builtin @type type: (_) @argument (#name! "list")) @def.parameter @variadic
(typed_parameter . (dictionary_splat_pattern (_) @pattern)) @def.parameter @variadic
(typed_parameter . (_) @pattern type: (_) @type) @def.parameter
(default_parameter name: (_) @pattern value: (_) @value) @def.parameter
(typed_default_parameter name: (_) @pattern type: (_) @type value: (_) @value) @def.parameter

; Variables

(assignment
  left: (identifier) @name
  right: (call
    function: [(identifier) @_callee (attribute attribute: (_) @_callee)]
    arguments: (_ (keyword_argument name: (_) @_bound value: (_) @type)?))
  (#eq? @_callee "TypeVar") (#eq? @_bound "bound")) @def.type_parameter
(assignment left: (_) @pattern type: (_)? @type right: (_)? @value) @def.variable
(named_expression name: (_) @pattern value: (_) @value) @def.variable
(for_statement left: (_) @pattern right: (_) @value (#through! @pattern "__iter__()?" "__next__()")) @def.variable
(with_item (as_pattern . (_) @value alias: (_ (_) @pattern)) (#through! @pattern "__enter__()?")) @def.variable
(except_clause (as_pattern . (_) @type alias: (_ (_) @pattern)) @def.variable)
[(list_comprehension) (set_comprehension) (dictionary_comprehension) (generator_expression)] @scope
([(list_comprehension (for_in_clause left: (_) @pattern right: (_) @value) @def.variable)
  (set_comprehension (for_in_clause left: (_) @pattern right: (_) @value) @def.variable)
  (dictionary_comprehension (for_in_clause left: (_) @pattern right: (_) @value) @def.variable)
  (generator_expression (for_in_clause left: (_) @pattern right: (_) @value) @def.variable)] @within
  (#through! @pattern "__iter__()?" "__next__()"))
(case_clause (case_pattern (as_pattern (case_pattern (class_pattern . (dotted_name . (_) @type .))) (identifier) @pattern) @def.variable))
(match_statement subject: (identifier) @pattern body: (_ (case_clause (case_pattern . (class_pattern . (dotted_name . (_) @type .)) @def.narrowing) consequence: (_) @within)))
(case_clause (case_pattern) @pattern @def.variable)
(block) @branch

(identifier) @bind.name
[(pattern_list (_)* @pattern) (tuple_pattern (_)* @pattern) (list_pattern (_)* @pattern) (tuple (_)* @pattern)] @bind.tuple
[(case_pattern (dotted_name . (_) .) @bind.name) (keyword_pattern (dotted_name . (_) .) @bind.name)]
[(list_splat_pattern (_) @pattern) (splat_pattern (_) @pattern) (case_pattern (_) @pattern) (class_pattern (case_pattern)* @pattern)
 (keyword_pattern . (_) (_) @pattern) (dict_pattern [(case_pattern) (splat_pattern)]* @pattern) (as_pattern (_)* @pattern)] @bind.same
(attribute object: (identifier) @object attribute: (_) @name) @bind.attribute

; Narrowing

([(if_statement
    condition: [
      (call function: (_) @_test arguments: (_ . (identifier) @pattern . (_) @type)) @def.narrowing
      (boolean_operator left: (call function: (_) @_test arguments: (_ . (identifier) @pattern . (_) @type)) @def.narrowing "and")
      (boolean_operator "and" right: (call function: (_) @_test arguments: (_ . (identifier) @pattern . (_) @type)) @def.narrowing)]
    consequence: (_) @within)
  (elif_clause
    condition: (call function: (_) @_test arguments: (_ . (identifier) @pattern . (_) @type)) @def.narrowing
    consequence: (_) @within)
  (assert_statement . (call function: (_) @_test arguments: (_ . (identifier) @pattern . (_) @type))) @def.narrowing
  (if_statement
    condition: (not_operator (call function: (_) @_test arguments: (_ . (identifier) @pattern . (_) @type)))
    consequence: (_ [(return_statement) (raise_statement) (continue_statement)] .)) @def.narrowing]
  (#eq? @_test "isinstance"))
(if_statement
  [(call function: (_) @_test arguments: (_ . (identifier) @pattern @value . (_) @type) @def.exclusion)
   (elif_clause condition: (call function: (_) @_test arguments: (_ . (identifier) @pattern @value . (_) @type) @def.exclusion))]
  (else_clause) @within
  (#eq? @_test "isinstance"))
(if_statement
  condition: (call function: (_) @_test arguments: (_ . (identifier) @pattern @value . (_) @type))
  consequence: (_ [(return_statement) (raise_statement) (continue_statement)] .) .
  (#eq? @_test "isinstance")) @def.exclusion

; Imports

(import_statement name: (dotted_name . (_) @pattern @from) @def.import)
(import_statement name: (aliased_import name: (_) @from alias: (_) @pattern) @def.import)
(import_from_statement module_name: (_) @from [(dotted_name) (aliased_import) (wildcard_import)]+ @pattern) @def.import
(import_from_statement name: (dotted_name) @bind.member)
(aliased_import name: (_) @key alias: (_) @pattern) @bind.member
(wildcard_import) @bind.all

; Types

([(subscript value: [(identifier) @_name (attribute attribute: (_) @_name)] (_)+ @value)
  (generic_type . (_) @_name (type_parameter (_)+ @value))] @is.same
  (#any-of? @_name "Optional" "Union" "ClassVar" "Final" "Required" "NotRequired"))
([(subscript value: [(identifier) @_name (attribute attribute: (_) @_name)] . (_) @value)
  (generic_type . (_) @_name (type_parameter . (_) @value))] @is.same
  (#eq? @_name "Annotated"))
([(subscript value: [(identifier) @_name (attribute attribute: (_) @_name)] (_) @value)
  (generic_type . (_) @_name (type_parameter (_) @value))] @is.type_of
  (#any-of? @_name "type" "Type"))
([(subscript value: [(identifier) @_name (attribute attribute: (_) @_name)] (_) @value (ellipsis))
  (generic_type . (_) @_name (type_parameter (_) @value (type (ellipsis))))] @is.builtin
  (#any-of? @_name "tuple" "Tuple") (#name! "list"))
([(subscript value: [(identifier) @_name (attribute attribute: (_) @_name)] (_)+ @value)
  (generic_type . (_) @_name (type_parameter (_)+ @value))] @is.tuple
  (#any-of? @_name "tuple" "Tuple"))
([(subscript value: [(identifier) @_name (attribute attribute: (_) @_name)] (_) (_) @type .)
  (generic_type . (_) @_name (type_parameter (_) (_) @type .))] @is.lambda
  (#eq? @_name "Callable"))
(member_type . (_) @object (_) @name) @is.path
[(type (_) @value) (union_type (_)+ @value) (binary_operator left: (_) @value "|" right: (_) @value)] @is.same
([(subscript value: [(identifier) @_name (attribute attribute: (_) @_name)]) (generic_type . (_) @_name (_ (type (_) @is.unknown)*))] @is.unknown
  (#eq? @_name "Literal"))
(generic_type . (_) @object (type_parameter (_)* @argument)) @is.apply
[(type (string) @is.quoted) (type (binary_operator (string)+ @is.quoted))]
((subscript value: [(identifier) @_name (attribute attribute: (_) @_name)] (string)+ @is.quoted)
  (#suffix? @_name "Optional" "Union" "Type" "List" "Dict" "Set" "Tuple" "Sequence" "Mapping" "Iterable" "Iterator" "Generator" "ClassVar"))
((call function: [(identifier) @_name (attribute attribute: (_) @_name)] arguments: (_ . (string) @is.quoted)) (#eq? @_name "cast"))
((keyword_argument name: (_) @_name value: (string) @is.quoted) (#eq? @_name "bound"))

; Expressions

((call function: (identifier) @_name) @is.super (#eq? @_name "super"))
((call function: (identifier) @_name arguments: (_ . (_) @value .)) @is.type_of (#eq? @_name "type"))
((attribute object: (_) @value attribute: (_) @_name) @is.type_of (#eq? @_name "__class__"))
((call function: [(identifier) @_name (attribute attribute: (_) @_name)] arguments: (_ . (_) @type . (_) @value)) @is.instance
  (#eq? @_name "cast"))
([(identifier) @_name (attribute attribute: (_) @_name)] @is.this_type (#eq? @_name "Self"))
([(identifier) @_name (attribute attribute: (_) @_name)] @is.unknown (#eq? @_name "Any"))
(call function: (_) @callee arguments: [(argument_list (_)* @argument) (generator_expression) @argument]) @is.call
(attribute object: (_) @object attribute: (_) @name) @is.member
(subscript value: (_) @object (_)* @argument) @is.apply
(keyword_argument name: (_) @is.unknown)
(identifier) @is.name
(none) @is.nothing
(await (_) @value (#through! @value "__awaited__()?")) @is.same
(conditional_expression . (_) @value (_) (_) @value .) @is.same
(boolean_operator left: (_) @value "or" right: (_) @value) @is.same
[(boolean_operator right: (_) @value) (parenthesized_expression (_) @value) (assignment right: (_) @value) (named_expression value: (_) @value)] @is.same
[(tuple (_)* @value) (expression_list (_)* @value)] @is.tuple
([(list (_)* @value) (set (_)* @value) (list_comprehension body: (_) @value) (set_comprehension body: (_) @value) (generator_expression body: (_) @value)]
  @is.builtin (#name! "list"))
([(dictionary . (pair key: (_) @argument value: (_) @argument)?) (dictionary_comprehension body: (pair key: (_) @argument value: (_) @argument))]
  @is.builtin (#name! "dict"))
([(string) (concatenated_string)] @is.builtin (#name! "str"))
(subscript subscript: (integer) @is.builtin)
((slice) @is.builtin (#name! "slice"))
