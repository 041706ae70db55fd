package dev.dvt.project;

/** Passes events on, and remembers why dbt stopped. */
final class LastError implements DbtListener {
    private final DbtListener next;
    private volatile String error = "";
    private volatile String lastLine = "dbt ended without a word";

    LastError(DbtListener next) {
        this.next = next;
    }

    @Override
    public void on(DbtEvent event) {
        if (event.level().equals("error") && !event.name().equals("MainStackTrace")) {
            error = event.message();
        } else if (event.name().equals(DbtEvent.TEXT) && !event.message().isBlank()) {
            lastLine = event.message();
        }
        next.on(event);
    }

    /** dbt's last error, or else the last line of a crash. */
    String text() {
        return error.isEmpty() ? lastLine : error.replaceFirst("^Encountered an error:\\s*", "");
    }
}
