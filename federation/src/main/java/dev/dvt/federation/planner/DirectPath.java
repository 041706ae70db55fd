package dev.dvt.federation.planner;

import dev.dvt.federation.connector.Delta;
import dev.dvt.federation.connector.Landing;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.connector.Target;
import dev.dvt.federation.incremental.Merge;
import dev.dvt.federation.model.Model;
import dev.dvt.federation.types.Column;
import dev.dvt.federation.types.Kind;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Judges whether rows that are exactly a model's result can go into its target as they are.
 *
 * @param target null where the model lands nowhere
 */
record DirectPath(Model model, @Nullable Target target, Step step) {
    /** Why the rows must pass through DuckDB, whatever they are. */
    Optional<String> obstacle() {
        if (target == null) {
            return Optional.of("it lands nowhere");
        }
        boolean unchecked = model.checksStagedRows() && !target.abilities().contains(Target.Ability.SHOWS_STAGING);
        return model.needsDuckDb()
                .or(() -> Optional.of("its rows are checked before they are published")
                        .filter(_ -> unchecked));
    }

    /**
     * @param columns the result's, as the read gives them
     * @throws Declined with the reason why not
     */
    Plan.Direct of(int input, Plan.Read read, List<Column> columns, boolean inPlace) {
        Optional<String> obstacle = obstacle();
        if (target == null || obstacle.isPresent()) {
            throw new Declined(obstacle.orElseThrow());
        }
        List<Landing> landings = target.landings(model.target(), columns);
        for (int position = 0; position < columns.size(); position++) {
            if (needsDuckDb(columns.get(position), landings.get(position))) {
                throw new Declined(
                        "DuckDB must convert column " + columns.get(position).name());
            }
        }
        Merge.requireSettings(model, landings);
        Delta delta = model.basis() == null
                ? null
                : Merge.asItIs(model, landings, target, step)
                        .orElseThrow(
                                () -> new Declined("DuckDB must fit its rows to the table that they are added to"));
        return new Plan.Direct(input, read, landings, delta, inPlace);
    }

    /** A wide decimal gets its size from its values, unless the target can declare it just as the source did. */
    private static boolean needsDuckDb(Column column, Landing landing) {
        Column.Origin origin = column.origin();
        boolean sameDeclaration = origin != null && origin.declaration().equals(landing.declaration());
        return !landing.takesAsItIs(column.type()) || (column.type().contains(Kind.WIDE_DECIMAL) && !sameDeclaration);
    }
}
