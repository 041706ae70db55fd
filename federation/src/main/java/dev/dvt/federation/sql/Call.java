package dev.dvt.federation.sql;

import dev.dvt.federation.types.DataType;
import java.util.List;

/**
 * A function, operator or cast that DuckDB has bound, with its operands rendered.
 *
 * @param name DuckDB's, or one of those that {@link Rules} lists
 * @param distinct whether an aggregate takes each value once
 * @param window the OVER clause of a window function, with a space before it; otherwise empty
 */
public record Call(String name, List<Value> operands, DataType type, boolean distinct, String window) {
    public Call(String name, List<Value> operands, DataType type) {
        this(name, operands, type, false, "");
    }

    public Value operand(int position) {
        return operands.get(position);
    }
}
