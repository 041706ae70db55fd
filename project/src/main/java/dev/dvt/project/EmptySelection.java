package dev.dvt.project;

import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import java.util.List;
import java.util.regex.Pattern;

/** Turns dbt's warning that a selector names nothing into an error, which stops dbt before it builds the rest. */
record EmptySelection(Invocation invocation, DbtListener next) implements DbtListener {
    private static final Pattern STATE_METHOD = Pattern.compile("(^|[,+@\\d])(state|result|source_status):");

    /** Whether finding nothing is an answer, and no mistake. */
    static boolean comparesWithState(String term) {
        return STATE_METHOD.matcher(term).find();
    }

    @Override
    public void on(DbtEvent event) {
        if (event.name().equals("NoNodesForSelectionCriteria")) {
            String term = event.data().path("spec_raw").asText();
            if (invocation.selectedTerms().contains(term) && !comparesWithState(term)) {
                throw nothing(term);
            }
        } else if (List.of("NoNodesSelected", "NothingToDo").contains(event.name())
                && invocation.value(Flag.STATE).isEmpty()) {
            invocation.value(Flag.SELECTOR).ifPresent(name -> {
                throw nothing(name);
            });
        }
        next.on(event);
    }

    private static DvtException nothing(String selector) {
        return new DvtException(
                ErrorCode.EMPTY_SELECTION,
                "Cannot find an enabled node for the selector: " + selector,
                "check its spelling; dvt ls lists every node");
    }
}
