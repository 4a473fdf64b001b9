; Definitions. Every method can be called without parentheses.

(module name: (_) @name body: (_) @body) @def.package
(class name: [(constant) @name (scope_resolution scope: (_) @owner name: (_) @name) @is.none] superclass: (_ (_) @base)? body: (_)? @body) @def.class @partial
(method name: (_) @name (#eq? @name "initialize") [(body_statement) "end"] @body) @def.constructor
[(method name: (_) @name [(body_statement (_) @value .) "end"] @body) (method name: (_) @name body: (_) @value @body)] @def.function @getter
[(singleton_method name: (_) @name [(body_statement (_) @value .) "end"] @body) (singleton_method name: (_) @name body: (_) @value @body)]
  @def.function @getter @static
(singleton_class body: (_ (method)* @static))
(call !receiver method: (_) @_macro arguments: (_ (simple_symbol) @name @body @def.function @getter)
  (#any-of? @_macro "attr_reader" "attr_accessor"))
(call !receiver method: (_) @_macro arguments: (_ [(constant) (scope_resolution)]+ @base) (#any-of? @_macro "include" "extend" "prepend")) @def.mixin
(call !receiver method: (_) @_runner arguments: (_ . (string) @name) block: (_) @body @def.function @test @titled (#any-of? @_runner "it" "test" "specify" "scenario"))
; In these blocks `self` is another object.
(call receiver: (_) @owner method: (_) @_name block: (_ body: (_) @scope) @body @def.extension (#any-of? @_name "instance_eval" "instance_exec"))
[(block) (do_block)] @scope
(return (_ . (_) @value .)) @def.return

(body_statement (identifier) @def.none @onward @private (#eq? @private "private"))
(body_statement (identifier) @def.none @onward @protected (#eq? @protected "protected"))
(body_statement (identifier) @def.none @onward @public (#eq? @public "public"))
(call method: (_) @_modifier arguments: (_ (method) @private) (#eq? @_modifier "private"))
(method name: (_) @test (#prefix? @test "test_"))
(method name: [(operator) (setter)] @implicit)
(method name: (_) @implicit (#any-of? @implicit "to_s" "inspect" "each" "call" "hash" "method_missing"))
(instance_variable) @private
(call !receiver method: (_) @_name arguments: (_ . (string) @is.module) (#eq? @_name "require_relative"))

; Variables and parameters

(method_parameters [(identifier) @pattern (optional_parameter name: (_) @pattern value: (_) @value) (keyword_parameter name: (_) @pattern value: (_)? @value)] @def.parameter)
[(splat_parameter name: (_)? @pattern) (hash_splat_parameter name: (_)? @pattern) (block_parameter name: (_)? @pattern)] @def.parameter @variadic
[(block_parameters (_) @pattern @def.variable) (lambda_parameters (_) @pattern @def.variable)]
[(assignment left: (_) @pattern right: (_) @value) (operator_assignment left: (_) @pattern "||=" right: (_) @value)] @def.variable
(rescue exceptions: (_ . (_) @type .)? variable: (_ (_) @pattern) @def.variable)
[(then) (else) (if_modifier) (unless_modifier)] @branch

[(identifier) (constant)] @bind.name
[(instance_variable) (class_variable)] @bind.attribute
[(left_assignment_list (_)* @pattern) (destructured_parameter (_)* @pattern)] @bind.tuple

; Expressions

(call receiver: [(constant) (scope_resolution)] @callee method: (_) @_name @is.unknown arguments: (_ (_)* @argument)? (#eq? @_name "new")) @is.call
(call !receiver method: (_) @_name @value @is.this (#eq? @_name "new")) @is.same
((call receiver: (self) @value method: (_) @_name) @is.type_of (#eq? @_name "class"))
((call !receiver method: (_) @_name @is.unknown) @is.none
  (#any-of? @_name "require" "require_relative" "include" "extend" "prepend" "attr_reader" "attr_accessor" "attr_writer" "private" "raise" "puts"))
(call receiver: (_)? @object method: (_) @name arguments: (_ (_)* @argument)?) @is.call
(scope_resolution scope: (_) @object name: (_) @name) @is.path
(scope_resolution name: (_) @value) @is.same
; A symbol may name a method, as in `before_action :check`.
(simple_symbol) @is.member
[(identifier) (constant) (instance_variable) (class_variable)] @is.name
(self) @is.this
(nil) @is.nothing
(binary left: (_) @value "||" right: (_) @value) @is.same
[(parenthesized_statements (_) @value .) (assignment right: (_) @value) (operator_assignment right: (_) @value) (conditional consequence: (_) @value alternative: (_) @value)] @is.same
(right_assignment_list (_)* @value) @is.tuple
([(string) (array) (hash) (integer)] @is.builtin (#name! "Object"))
