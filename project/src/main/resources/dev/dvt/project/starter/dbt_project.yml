name: PROJECT_NAME
version: "1.0"
profile: PROJECT_NAME

clean-targets: [target, dbt_packages]
