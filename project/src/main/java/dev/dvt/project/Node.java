package dev.dvt.project;

import java.util.List;

/**
 * A selected node that the command runs. Ephemeral models are never among them.
 *
 * @param resourceType model, seed, snapshot, test, unit_test or another of dbt's
 * @param file its path within the project
 * @param label what follows START in dbt's console line, such as {@code sql f_table model public.orders}
 * @param federated whether DVT builds it, and not dbt
 * @param waitsFor the selected nodes that must end first; it is skipped if one of them failed or was skipped. Holds the
 *     tests of its parents under {@code build}, and leaves out nothing that is reached through an unselected node
 */
public record Node(
        String uniqueId,
        String name,
        String resourceType,
        String materialization,
        String file,
        String label,
        boolean federated,
        List<String> waitsFor) {}
