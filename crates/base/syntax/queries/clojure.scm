; Definitions

(source (list_lit . (sym_lit) @_form . (sym_lit name: (_) @name)) @def.package (#eq? @_form "ns"))
(list_lit . (sym_lit) @_form . (sym_lit name: (_) @name) [(vec_lit) (list_lit)]? @body (#any-of? @_form "defn" "defn-" "defmulti" "deftest")) @def.function @variadic
(list_lit . (sym_lit) @_form . (sym_lit name: (_) @name) [(vec_lit) (list_lit)] @body (#eq? @_form "defmacro")) @def.macro @variadic
(list_lit . (sym_lit) @_form . (sym_lit) @owner . (_) @name (vec_lit) @body (#eq? @_form "defmethod")) @def.function @implicit
(list_lit . (sym_lit) @_form . (sym_lit) @pattern (#any-of? @_form "def" "defonce")) @def.variable
; A protocol's functions belong to the namespace.
(list_lit . (sym_lit) @_form . (sym_lit name: (_) @name) @def.interface (#eq? @_form "defprotocol"))
(list_lit . (sym_lit) @_form (list_lit . (sym_lit name: (_) @name)) @def.function @is.unknown (#eq? @_form "defprotocol"))
(list_lit . (sym_lit) @_form . (sym_lit name: (_) @name) . (vec_lit) @body (sym_lit)* @base (#any-of? @_form "defrecord" "deftype")) @def.class
(list_lit . (sym_lit) @_form (list_lit . (sym_lit name: (_) @name) . (vec_lit (_)* @pattern) @body @def.parameter) @def.function @implicit @is.none
  (#any-of? @_form "defrecord" "deftype"))

(list_lit . (sym_lit) @_form (#eq? @_form "defn-")) @private
(list_lit . (sym_lit) . (sym_lit meta: (_) @_meta) (#contains? @_meta ":private")) @private
(list_lit . (sym_lit) @_form (#eq? @_form "deftest")) @test
(list_lit . (sym_lit) . (sym_lit) @_name (#eq? @_name "-main")) @implicit

; Imports

(list_lit . (kwd_lit) @_clause (vec_lit . (sym_lit) @from (kwd_lit) @_option @def.import . (sym_lit) @pattern) (#eq? @_clause ":require") (#eq? @_option ":as"))
(list_lit . (kwd_lit) @_clause (vec_lit . (sym_lit) @from (kwd_lit) @_option @def.import . [(vec_lit (sym_lit)* @pattern @bind.member) (kwd_lit) @pattern @bind.all])
  (#eq? @_clause ":require") (#eq? @_option ":refer"))

; Locals

(list_lit . (sym_lit) @_form (vec_lit (_)* @pattern) @def.parameter (#any-of? @_form "defn" "defn-" "defmacro" "defmethod"))
(list_lit . (sym_lit) @_form (list_lit . (vec_lit (_)* @pattern) @def.variable) @scope (#any-of? @_form "defn" "defn-" "defmacro" "fn"))
(list_lit . (sym_lit) @_form (vec_lit (_)* @pattern) @def.variable (#eq? @_form "fn")) @scope
(list_lit . (sym_lit) @_form . (vec_lit (_) @pattern @def.variable . (_) @value)
  (#any-of? @_form "let" "loop" "for" "doseq" "dotimes" "if-let" "when-let" "if-some" "when-some" "with-open") (#odd? @pattern)) @scope
(sym_lit name: (_) @name) @bind.name
[(vec_lit (_)* @pattern) (map_lit (_)* @pattern)] @bind.tuple

; Expressions

[(quoting_lit) (dis_expr) (meta_lit)] @is.unknown
(list_lit . (sym_lit) @_form (#eq? @_form "comment")) @is.unknown
[(list_lit . (sym_lit) @callee (_)* @argument) (anon_fn_lit . (sym_lit) @callee (_)* @argument)] @is.call
(sym_lit namespace: (_) @object name: (_) @name) @is.path
(sym_lit name: (_) @name) @is.name
