package dev.dvt.project;

/** Receives what dbt says as it happens, and DVT's own notes about dbt as events named {@code Note}. Thread-safe. */
public interface DbtListener {
    void on(DbtEvent event);
}
