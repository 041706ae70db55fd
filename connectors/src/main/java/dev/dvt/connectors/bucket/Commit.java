package dev.dvt.connectors.bucket;

import java.util.Set;

/** A load's files in one of the forms of an {@link Edition}, written on this machine and ready to go. */
interface Commit extends AutoCloseable {
    /**
     * Publishes them in one conditional write.
     *
     * @return false if what the survey found has changed since, perhaps through this very call
     */
    boolean attempt(Survey survey);

    long rows();

    /** Whether the commit takes this edition's place by itself. */
    boolean replaces(Edition edition);

    /** The keys that the published model uses, where a survey may have taken them for leftovers. */
    Set<String> keys();

    @Override
    void close();
}
