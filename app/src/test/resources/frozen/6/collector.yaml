keepRecording: 90d
