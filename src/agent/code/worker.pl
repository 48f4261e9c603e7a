% Runs an agent's Prolog code, one request a line, each in a module of its own.

:- use_module(library(http/json)).
:- dynamic attempt/2.

serve :-
    set_stream(user_input, encoding(utf8)),
    set_stream(user_output, encoding(utf8)),
    prompt(_, ''),
    repeat,
    read_line_to_string(user_input, Line),
    (   Line == end_of_file
    ->  !
    ;   atom_json_dict(Line, Request, [value_string_as(atom)]),
        catch(( answer(Request, Value), Reply = _{value: Value} ), Error, failure(Error, Reply)),
        get_dict(marker, Request, Marker),
        with_output_to(string(Text), json_write_dict(current_output, Reply, [width(0)])),
        format(user_output, "~n~w~w~n", [Marker, Text]),
        flush_output(user_output),
        fail
    ).

failure(Error, _{error: Text}) :-
    (   Error = error(syntax_error(What), stream(_, Line, _, _)) -> Cause = syntax_error(What, line(Line))
    ;   Error = error(Cause, _) -> true
    ;   Cause = Error
    ),
    format(string(Text), "Prolog error: ~W", [Cause, [max_depth(8), quoted(true)]]).

answer(Request, Value) :-
    _{kind: Kind, code: Source, slots: Slots, state: State, history: History} :< Request,
    % Outside quotes a template's name now reads as a variable, which tells a value from a text.
    (   Slots == [] -> Code = Source
    ;   atomic_list_concat(Parts, agents_value_, Source), atomic_list_concat(Parts, 'Agents_value_', Code)
    ),
    catch(terms(Code, Read), error(syntax_error(_), _), ( atom_concat(Code, '\n.', Ended), terms(Ended, Read) )),
    (   Slots == [] -> pairs_keys(Read, Terms) ; maplist(filled(Slots), Read, Terms) ),
    b_setval(returned, []),
    in_temporary_module(Module, user:prepare(Module, State, History), user:run(Module, Terms, Succeeded)),
    b_getval(returned, Pairs),
    reverse(Pairs, InOrder),
    foldl([Key-Term, Old, New]>>( json(Term, Json), put_dict(Key, Old, Json, New) ), InOrder, _{}, Returned),
    value(Kind, Succeeded, Pairs, Returned, Value).

% An evaluator passes only if its goals succeed, and by that alone if it returns nothing.
value(evaluator, Succeeded, [], _, Succeeded) :- !.
value(evaluator, false, _, Returned, Value) :- !, put_dict(valid, Returned, false, Value).
value(_, _, _, Returned, Returned).

terms(Code, Terms) :-
    open_string(Code, Stream),
    findall(Term-Names,
            ( repeat, read_term(Stream, Term, [variable_names(Names)]), ( Term == end_of_file -> !, fail ; true ) ),
            Terms).

% Puts the values of templates into terms that are already read, where they cannot become code.
filled(Slots, Term-Names, Filled) :-
    fill(Slots, Term, Filled),
    maplist(bind(Slots), Names).

bind(Slots, Name = Variable) :-
    (   with_texts(Slots, Name, Text, Parts)
    ->  (   Parts = ['', Value-''] -> Variable = Value ; Variable = Text )
    ;   true
    ).

fill(Slots, Term, Filled) :-
    (   is_of_type(codes, Term), atom_codes(Atom, Term), with_texts(Slots, Atom, Text, _)
    ->  atom_codes(Text, Filled)
    ;   compound(Term)
    ->  compound_name_arguments(Term, Name, Arguments),
        maplist(fill(Slots), Arguments, New),
        compound_name_arguments(Filled, Name, New)
    ;   ( atom(Term) ; string(Term) ), with_texts(Slots, Term, Text, _)
    ->  (   string(Term) -> atom_string(Text, Filled) ; Filled = Text )
    ;   Filled = Term
    ).

with_texts(Slots, Term, Text, [First|Values]) :-
    atomic_list_concat([First, Second|Rest], 'Agents_value_', Term),
    maplist(slot(Slots), [Second|Rest], Values, Texts),
    atomic_list_concat([First|Texts], Text).

slot(Slots, Part, Value-After, Text) :-
    once(sub_atom(Part, Digits, 1, Length, '_')),
    sub_atom(Part, 0, Digits, _, Number),
    sub_atom(Part, _, Length, 0, After),
    atom_number(Number, Position),
    nth0(Position, Slots, Slot),
    _{text: Own, value: Value} :< Slot,
    atom_concat(Own, After, Text).

prepare(Module, State, History) :-
    dynamic(Module:state/2),
    forall(( get_dict(Key, State, Value), ( History == null -> true ; Key \== reflection_history ) ),
           assertz(Module:state(Key, Value))),
    assertz(Module:( return(Name, Term) :- b_getval(returned, Old), b_setval(returned, [Name-Term|Old]) )),
    (   History == null
    ->  true
    ;   _{keep: Keep, add: New} :< History,
        (   Keep == 0 -> retractall(attempt(_, _)) ; retractall(attempt(Keep, _)) ),
        forall(nth0(Offset, New, Entry), ( At is Keep + Offset, assertz(attempt(At, Entry)) )),
        assertz(Module:( state(reflection_history, All) :- findall(Each, user:attempt(_, Each), All) ))
    ).

% Clauses are loaded first. The goals then run in order, up to the first that fails.
run(Module, Terms, Succeeded) :-
    load(Terms, Module, Goals),
    (   Goals == [] -> Succeeded = false ; prove(Goals, Module, Succeeded) ).

load([], _, []).
load([Term|Terms], Module, Goals) :-
    (   goal(Term, Terms, Module, Goal)
    ->  Goals = [Goal|Rest]
    ;   expand_term(Term, Expanded),
        forall(( is_list(Expanded) -> member(Clause, Expanded) ; Clause = Expanded ),
               ( Clause = (:- _) -> true ; assertz(Module:Clause) )),
        Goals = Rest
    ),
    load(Terms, Module, Rest).

goal((:- Goal), _, _, Goal) :- !.
goal((?- Goal), _, _, Goal) :- !.
goal(Term, Following, Module, Term) :-
    Term \= (_ :- _),
    Term \= (_ --> _),
    functor(Term, Name, Arity),
    (   memberchk(Name/Arity, [state/2, return/2])
    ;   current_predicate(system:Name/Arity)
    ;   Following == [], current_predicate(Module:Name/Arity), clause(Module:Term, Body), Body \== true
    ), !.

prove([], _, true).
prove([Goal|Goals], Module, Succeeded) :-
    (   call(Module:Goal) -> prove(Goals, Module, Succeeded) ; Succeeded = false ).

json(Term, Json) :-
    (   var(Term) -> Json = null
    ;   is_dict(Term) -> dict_pairs(Term, _, Pairs), maplist([K-V, K-J]>>json(V, J), Pairs, New), dict_pairs(Json, _, New)
    ;   is_list(Term) -> maplist(json, Term, Json)
    ;   atomic(Term) -> Json = Term
    ;   term_string(Term, Json)
    ).
