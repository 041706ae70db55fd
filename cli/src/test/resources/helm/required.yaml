image: {repository: dvt}
temporal: {address: "127.0.0.1:1"}
profiles: {existingSecret: profiles}
store: {existingClaim: store}
