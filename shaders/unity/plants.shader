// Written by Terrain Splat. SPDX-License-Identifier: MIT
Shader "Terrain Splat/TS_NAME"
{
    Properties
    {
        [NoScaleOffset] ts_albedo("Albedo", 2D) = "white" {}
        [NoScaleOffset] ts_normal("Normals, as XYZ", 2D) = "gray" {}
        [NoScaleOffset] ts_emission("Emission", 2D) = "white" {}
        ts_color("Linear colour", Vector) = (1, 1, 1, 1)
        ts_emission_color("Linear emission", Vector) = (0, 0, 0, 0)
        ts_look("Ground colour, foot blend, roughness, cutoff", Vector) = (0, 0, 1, 0.5)
        [HideInInspector] ts_facing("", Float) = 1
        [HideInInspector] ts_cull("", Float) = 2
        [HideInInspector] ts_source_blend("", Float) = 1
        [HideInInspector] ts_target_blend("", Float) = 0
        [HideInInspector] ts_depth_write("", Float) = 1
    }

    SubShader
    {
        Tags { "RenderPipeline" = "UniversalPipeline" "RenderType" = "Opaque" "UniversalMaterialType" = "Lit" }
        Cull [ts_cull]

        Pass
        {
            Name "ForwardLit"
            Tags { "LightMode" = "UniversalForwardOnly" }
            Blend [ts_source_blend] [ts_target_blend], One [ts_target_blend]
            ZWrite [ts_depth_write]

            HLSLPROGRAM
            #pragma target 3.5
            #pragma vertex PlantVertex
            #pragma fragment PlantFragment
            #pragma multi_compile_instancing
            #pragma instancing_options nolightprobe nolightmap
            #pragma shader_feature_local TS_SWAY
            #pragma shader_feature_local TS_ALBEDO_MAP
            #pragma shader_feature_local TS_CUTOUT
            #pragma shader_feature_local TS_GROUNDED
            #pragma shader_feature_local TS_GLOSSY
            #pragma shader_feature_local TS_NORMAL_TEXTURE
            #pragma shader_feature_local TS_EMISSION_MAP
            #pragma multi_compile _ _MAIN_LIGHT_SHADOWS _MAIN_LIGHT_SHADOWS_CASCADE _MAIN_LIGHT_SHADOWS_SCREEN
            #pragma multi_compile _ _ADDITIONAL_LIGHTS_VERTEX _ADDITIONAL_LIGHTS
            #pragma multi_compile _ _LIGHT_LAYERS
            #pragma multi_compile_fragment _ _ADDITIONAL_LIGHT_SHADOWS
            #pragma multi_compile_fragment _ _SHADOWS_SOFT _SHADOWS_SOFT_LOW _SHADOWS_SOFT_MEDIUM _SHADOWS_SOFT_HIGH
            #pragma multi_compile_fragment _ _SCREEN_SPACE_OCCLUSION
            #pragma multi_compile_fragment _ _LIGHT_COOKIES
            #pragma multi_compile_fog
            #if UNITY_VERSION >= 60010000
            #pragma multi_compile _ _CLUSTER_LIGHT_LOOP
            #else
            #pragma multi_compile _ _FORWARD_PLUS
            #endif
            #include "Packages/com.unity.render-pipelines.universal/ShaderLibrary/Lighting.hlsl"
            #include "plants.hlsl"
            ENDHLSL
        }

        Pass
        {
            Name "ShadowCaster"
            Tags { "LightMode" = "ShadowCaster" }
            ColorMask 0

            HLSLPROGRAM
            #pragma target 3.5
            #pragma vertex PlantShadowVertex
            #pragma fragment PlantDepthFragment
            #pragma multi_compile_instancing
            #pragma instancing_options nolightprobe nolightmap
            #pragma shader_feature_local TS_SWAY
            #pragma shader_feature_local TS_ALBEDO_MAP
            #pragma shader_feature_local TS_CUTOUT
            #pragma multi_compile_vertex _ _CASTING_PUNCTUAL_LIGHT_SHADOW
            #include "Packages/com.unity.render-pipelines.universal/ShaderLibrary/Lighting.hlsl"
            #include "plants.hlsl"
            ENDHLSL
        }

        Pass
        {
            Name "DepthOnly"
            Tags { "LightMode" = "DepthOnly" }
            ColorMask R

            HLSLPROGRAM
            #pragma target 3.5
            #pragma vertex PlantVertex
            #pragma fragment PlantDepthFragment
            #pragma multi_compile_instancing
            #pragma instancing_options nolightprobe nolightmap
            #pragma shader_feature_local TS_SWAY
            #pragma shader_feature_local TS_ALBEDO_MAP
            #pragma shader_feature_local TS_CUTOUT
            #include "Packages/com.unity.render-pipelines.universal/ShaderLibrary/Lighting.hlsl"
            #include "plants.hlsl"
            ENDHLSL
        }

        Pass
        {
            Name "DepthNormals"
            Tags { "LightMode" = "DepthNormalsOnly" }

            HLSLPROGRAM
            #pragma target 3.5
            #pragma vertex PlantVertex
            #pragma fragment PlantNormalsFragment
            #pragma multi_compile_instancing
            #pragma instancing_options nolightprobe nolightmap
            #pragma shader_feature_local TS_SWAY
            #pragma shader_feature_local TS_ALBEDO_MAP
            #pragma shader_feature_local TS_CUTOUT
            #pragma multi_compile_fragment _ _GBUFFER_NORMALS_OCT
            #include "Packages/com.unity.render-pipelines.universal/ShaderLibrary/Lighting.hlsl"
            #include "plants.hlsl"
            ENDHLSL
        }
    }
}
