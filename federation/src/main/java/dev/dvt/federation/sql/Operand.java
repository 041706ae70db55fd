package dev.dvt.federation.sql;

import dev.dvt.federation.types.Kind;
import java.util.Set;
import java.util.function.LongPredicate;
import java.util.function.Predicate;

/** What a rule asks of one operand. */
public interface Operand extends Predicate<Value> {
    Operand ANY = _ -> true;
    Operand BOOLEAN = of(Kind.BOOLEAN);
    Operand INTEGER = value -> value.type().kind().isInteger();
    Operand DECIMAL = of(Kind.DECIMAL);
    Operand EXACT = value -> INTEGER.test(value) || DECIMAL.test(value);
    Operand DOUBLE = of(Kind.DOUBLE);
    Operand TEXT = of(Kind.TEXT);
    Operand DATE = of(Kind.DATE);
    Operand TIMESTAMP = of(Kind.TIMESTAMP);
    Operand INSTANT = of(Kind.TIMESTAMPTZ);

    static Operand of(Kind... kinds) {
        Set<Kind> accepted = Set.of(kinds);
        return value -> accepted.contains(value.type().kind());
    }

    /** A constant that is one of these, written as in a filter's terms. */
    static Operand constant(String... texts) {
        Set<String> accepted = Set.of(texts);
        return value -> value.constant() != null && accepted.contains(value.constant());
    }

    /** A constant integer of at most nine digits. */
    static Operand number(LongPredicate accepted) {
        return value -> INTEGER.test(value)
                && value.constant() != null
                && value.constant().matches("-?\\d{1,9}")
                && accepted.test(Long.parseLong(value.constant()));
    }
}
