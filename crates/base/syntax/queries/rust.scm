; Definitions

[(function_item name: (_) @name return_type: (_)? @type body: (_) @body)
 (function_signature_item name: (_) @name return_type: (_)? @type)] @def.function
[(struct_item name: (_) @name body: (field_declaration_list)? @body) (union_item name: (_) @name body: (_) @body)] @def.class
(enum_item name: (_) @name body: (_) @body) @def.enum
(enum_variant name: (_) @name) @def.variant
(trait_item name: (_) @name bounds: (_ (_)* @base)? body: (_) @body) @def.interface
(impl_item trait: (_)? @base type: (_) @owner body: (_)? @body) @def.extension
[(type_item name: (_) @name type: (_) @type) (associated_type name: (_) @name bounds: (_)? @type)] @def.alias
(mod_item name: (_) @name body: (_) @body) @def.namespace
(macro_definition name: (_) @name (macro_rule)? @body) @def.macro
[(const_item name: (_) @pattern @bind.name type: (_) @type) (static_item name: (_) @pattern @bind.name type: (_) @type)] @def.variable
(field_declaration name: (_) @pattern @bind.name type: (_) @type) @def.variable
(ordered_field_declaration_list type: (_) @type @def.parameter)
[(type_parameter name: (_) @name bounds: (_)? @type) (const_parameter name: (_) @name)
 (where_predicate left: (type_identifier) @name bounds: (_) @type)] @def.type_parameter
(closure_expression return_type: (_)? @type body: (_) @value @body) @is.lambda

(trait_item body: (_ (_) @public))
(impl_item trait: (_) body: (_ (_) @public))
(enum_variant body: (_ (_) @public))
([(function_item (visibility_modifier) @_scope) (function_signature_item (visibility_modifier) @_scope) (struct_item (visibility_modifier) @_scope)
  (union_item (visibility_modifier) @_scope) (enum_item (visibility_modifier) @_scope) (trait_item (visibility_modifier) @_scope)
  (type_item (visibility_modifier) @_scope) (mod_item (visibility_modifier) @_scope) (const_item (visibility_modifier) @_scope)
  (static_item (visibility_modifier) @_scope) (field_declaration (visibility_modifier) @_scope)] @public
  (#eq? @_scope "pub"))
[(function_item (visibility_modifier)) (function_signature_item (visibility_modifier)) (struct_item (visibility_modifier))
 (union_item (visibility_modifier)) (enum_item (visibility_modifier)) (trait_item (visibility_modifier))
 (type_item (visibility_modifier)) (mod_item (visibility_modifier)) (const_item (visibility_modifier))
 (static_item (visibility_modifier)) (field_declaration (visibility_modifier))] @internal
[(function_item) (function_signature_item) (struct_item) (union_item) (enum_item) (trait_item) (type_item) (mod_item) (const_item)
 (static_item) (field_declaration)] @private

(source_file (function_item name: (_) @_name) @implicit (#eq? @_name "main"))
([(source_file (attribute_item (attribute . (_) @_name)) . (attribute_item)* . (function_item) @test)
  (declaration_list (attribute_item (attribute . (_) @_name)) . (attribute_item)* . (function_item) @test)]
  (#suffix? @_name "test" "bench" "test_case"))
([(source_file (attribute_item (attribute . (_) @_name)) . (attribute_item)* . (function_item) @decorated)
  (declaration_list (attribute_item (attribute . (_) @_name)) . (attribute_item)* . (function_item) @decorated)]
  (#not-suffix? @_name "test" "bench" "test_case" "inline" "cfg" "cfg_attr" "allow" "expect" "must_use" "doc" "cold" "deprecated"
    "track_caller" "ignore" "should_panic" "instrument"))
(source_file (attribute_item) @_attribute . (mod_item) @test (#eq? @_attribute "#[cfg(test)]"))

; Imports

(source_file
  (attribute_item (attribute (identifier) @_name value: (_) @from)) . (attribute_item)* . (mod_item name: (_) @pattern !body) @def.import
  (#eq? @_name "path"))
(mod_item name: (_) @pattern @from) @def.import
(extern_crate_declaration name: (_) @value alias: (_) @pattern) @def.import
(use_declaration argument: (_) @pattern) @def.import
[(use_declaration argument: [(identifier) (scoped_identifier)] @bind.member) (use_list [(identifier) (scoped_identifier)]* @bind.member)]
(use_as_clause path: (self) alias: (_) @pattern @bind.name) @bind.same
(use_as_clause path: (_) @key alias: (_) @pattern @bind.name) @bind.member
(scoped_use_list path: (_) @key list: (use_list (self)) @pattern) @pattern @bind.member
(scoped_use_list path: (_) @key list: (_) @pattern) @bind.member
(use_list (_)* @pattern) @bind.same
(use_wildcard (_)? @key) @bind.all
[(crate) (super)] @is.module
[(scoped_identifier path: (self) @is.module) (scoped_type_identifier path: (self) @is.module) (scoped_use_list path: (self) @is.module)
 (use_wildcard (self) @is.module) (use_list (self) @is.unknown)]

; Variables and parameters

(parameter pattern: (self)) @def.none
(parameter pattern: (_) @pattern type: (_) @type) @def.parameter
(closure_parameters [(parameter) (_) @pattern @def.parameter])
(function_type parameters: (_ (_) @type @def.parameter))
(let_declaration pattern: (_) @pattern type: (_)? @type value: (_)? @value) @def.variable
(if_expression condition: (let_condition pattern: (_) @pattern value: (_) @value) @def.variable consequence: (_) @within)
(let_condition pattern: (_) @pattern value: (_) @value) @def.variable
(assignment_expression left: (identifier) @pattern right: (_) @value) @def.assignment
(for_expression pattern: (_) @pattern @def.variable value: (_) @value (#through! @pattern "into_iter()?" "next()" "unwrap()"))
(match_expression value: (_) @value body: (_ (match_arm pattern: (_ . (_) @pattern) @def.variable)))
[(block) (match_arm) (if_expression) (while_expression) (for_expression)] @scope

((identifier) @bind.name (#not-capitalized? @bind.name))
(shorthand_field_identifier) @bind.name
(tuple_pattern [(_) @pattern "," @key]*) @bind.tuple
(tuple_struct_pattern type: (_) @type [(_) @pattern "," @key]*) @bind.tuple
(struct_pattern type: (_) @type (field_pattern)* @pattern) @bind.same
(field_pattern name: (_) @key pattern: (_)? @pattern) @bind.member
[(mut_pattern (_) @pattern .) (ref_pattern (_) @pattern) (reference_pattern (_) @pattern .) (captured_pattern (_)* @pattern) (or_pattern (_)* @pattern)] @bind.same
(slice_pattern (_)* @pattern (#through! @pattern "__getitem__()")) @bind.same

; Types

([(type_identifier) (identifier)] @is.this_type (#eq? @is.this_type "Self"))
(type_identifier) @is.type_name
(primitive_type) @is.builtin
[(scoped_identifier path: (_)? @object name: (_) @name) (scoped_type_identifier path: (_)? @object name: (_) @name)] @is.path
[(generic_type type: (_) @object type_arguments: (_ [(lifetime) (_) @type_argument]*))
 (generic_type_with_turbofish type: (_) @object type_arguments: (_ [(lifetime) (_) @type_argument]*))
 (generic_function function: (_) @object type_arguments: (_ [(lifetime) (_) @type_argument]*))] @is.apply
[(reference_type type: (_) @value) (pointer_type type: (_) @value) (abstract_type trait: (_) @value) (dynamic_type trait: (_) @value)
 (bounded_type (_)* @value) (trait_bounds (_)* @value) (higher_ranked_trait_bound type: (_) @value) (bracketed_type (_) @value)
 (qualified_type type: (_) @value) (type_binding name: (_) @is.unknown type: (_) @value)] @is.same
((array_type element: (_) @argument) @is.builtin (#name! "Vec"))
[(tuple_type (_)* @value) (tuple_expression (_)* @value)] @is.tuple
(function_type return_type: (_)? @type) @is.lambda

; Expressions

[(lifetime) (label) (attribute_item) (inner_attribute_item) (visibility_modifier) (macro_rule)] @is.unknown
(call_expression function: (_) @callee arguments: (_ (_)* @argument)) @is.call
(macro_invocation macro: (_) @callee) @is.call
(token_tree ["." "::"] @object . (identifier) @name @is.member)
(field_expression value: (_) @object field: (_) @name) @is.member
(index_expression . (_) @value (range_expression)) @is.same
(index_expression . (_) @object (_) @argument) @is.apply
[(struct_expression name: (_) @type) (type_cast_expression type: (_) @type)] @is.instance
(identifier) @is.name
(self) @is.this
(try_expression (_) @value (#through! @value "unwrap()")) @is.same
(unary_expression "*" (_) @value (#through! @value "deref()?")) @is.same
(await_expression (_) @value (#through! @value "__awaited__()?")) @is.same
[(reference_expression value: (_) @value) (unary_expression (_) @value) (parenthesized_expression (_) @value) (unsafe_block (_) @value)
 (async_block (_) @value) (block (_) @value .) (expression_statement [(if_expression) (match_expression) (unsafe_block)] @value) (else_clause (_) @value)
 (if_expression consequence: (_) @value alternative: (_)? @value) (match_expression body: (_ (match_arm value: (_) @value)*))] @is.same
((array_expression (_)* @value) @is.builtin (#name! "Vec"))
((string_literal) @is.builtin (#name! "str"))
